/** The Overland Route's rules, with pictures. */

import type { MatchView } from "turnfold-client";
import type { Lesson } from "../../board/table";
import { Arrow, At, Caption } from "../../teaching/drawing";
import { Blank, Depot, Padlock, segmentPath, Terminus, Track } from "./art";
import { componentsOf, stateOf } from "./messages";

const SHAPES = {
  parallel: ["nw ne", "sw se"],
  crossing: ["nw se", "sw ne"],
  loops: ["nw sw", "ne se"],
};
const [RED, BLACK] = [0, 1];
const GLOW = "#ffc21a";

const after = (moves: number) => (view: MatchView) => stateOf(view).movesPlayed >= moves;

interface SampleProps {
  x: number;
  y?: number;
  shape: keyof typeof SHAPES;
  seats: number[];
  /** Which of its two segments glows. */
  lit?: number;
}

function Sample({ x, y = 52, shape, seats, lit }: SampleProps) {
  return (
    <At x={x} y={y} scale={0.5}>
      <Blank />
      {SHAPES[shape].map((ends, n) => {
        const [fromEnd = "", toEnd = ""] = ends.split(" ");
        return (
          <Track
            key={ends}
            path={segmentPath({ fromEnd, toEnd })}
            seat={seats[n]}
            bed={n === lit ? GLOW : undefined}
          />
        );
      })}
    </At>
  );
}

/** A short route, with two red segments and a black one. */
function Route() {
  return (
    <>
      {[RED, BLACK].map((seat) => (
        <At key={seat} x={40 + 240 * seat} y={67} scale={0.5}>
          <Terminus
            seat={seat}
            isWest={seat === RED}
            bedOf={(side) => (side < 0 ? GLOW : undefined)}
          />
        </At>
      ))}
      <Sample x={100} y={38} shape="parallel" seats={[BLACK, RED]} lit={1} />
      <Sample x={160} y={67} shape="parallel" seats={[RED, BLACK]} lit={0} />
      <Sample x={220} y={38} shape="parallel" seats={[RED, BLACK]} lit={1} />
    </>
  );
}

export const lessons: Lesson[] = [
  {
    title: "Join the two cities",
    text: () =>
      "The game ends as soon as unbroken track, of any colours, joins San Francisco to Council Bluffs. " +
      "Whoever has more of their colour on that route wins, no matter who finished it. Red moves first.",
    isDue: () => true,
    Picture: Route,
  },
  {
    title: "Change one card",
    text: () =>
      "In your turn, pick a card and change it. Rotating turns it by 180 degrees. Flipping shows its other " +
      "face, and a vertical flip rotates it too. There is no pass, but a change may leave the track as it was.",
    isDue: () => true,
    Picture: () => (
      <>
        <Sample x={48} shape="parallel" seats={[RED, BLACK]} />
        <Arrow x={108} y={52} />
        <Sample x={174} shape="parallel" seats={[BLACK, RED]} />
        <Sample x={262} shape="crossing" seats={[RED, BLACK]} />
        <Caption x={174} y={104}>
          rotated
        </Caption>
        <Caption x={262} y={104}>
          or flipped
        </Caption>
      </>
    ),
  },
  {
    title: "Following the track",
    text: () =>
      "Track that is joined to a city glows. Tracks that cross do not join, a loop turns back, " +
      "and track that leaves the cards stops. Beware of a card that glows from both cities: one change " +
      "there may finish the route, even on the second move of the game.",
    isDue: () => true,
    Picture: () =>
      (["parallel", "crossing", "loops"] as const).map((shape, n) => (
        <g key={shape}>
          <Sample x={70 + n * 90} shape={shape} seats={[RED, BLACK]} lit={0} />
          <Caption x={70 + n * 90} y={104}>
            {shape}
          </Caption>
        </g>
      )),
  },
  {
    title: "The ban",
    text: () =>
      "You may not change the card that your opponent has just changed. It has a padlock for that turn. " +
      "So a change of yours also shields that card for a turn.",
    isDue: (view) => Boolean(stateOf(view).banned),
    Picture: () => (
      <>
        <Sample x={160} y={62} shape="crossing" seats={[BLACK, BLACK]} />
        <At x={160} y={62} scale={0.5}>
          <Padlock />
        </At>
      </>
    ),
  },
  {
    title: "The cards set aside",
    text: () =>
      "Two cards are set aside. You may replace a card with either, laid in any of its four ways, and the " +
      "old card is set aside in its place. The two mid-points, with the houses, cannot be replaced.",
    isDue: after(4),
    Picture: () => (
      <>
        <Sample x={90} y={60} shape="loops" seats={[BLACK, BLACK]} />
        <Arrow x={160} y={60} />
        <Sample x={230} y={60} shape="parallel" seats={[RED, RED]} />
      </>
    ),
  },
  {
    title: "Scoring the route",
    text: (game) => {
      const { midPointBonus, moveLimit } = componentsOf(game);
      return (
        `You score 1 for each segment of your colour on the route, and ${midPointBonus} more if it passes your own ` +
        `mid-point. Two routes both count. A tie goes to whoever moved last. After ${moveLimit} moves with no route, nobody wins.`
      );
    },
    isDue: after(2),
    Picture: () => (
      <>
        <Route />
        <Depot seat={RED} transform="translate(160 67) scale(.55)" />
      </>
    ),
  },
];

/** Oregon's rules, with pictures. */

import type { GameInfo, MatchView } from "turnfold-client";
import { OregonPhase } from "turnfold-client/v1/oregon_pb";
import type { Lesson } from "../../board/table";
import { Arrow, At, Caption, CardFace } from "../../teaching/drawing";
import { capitalised, range, spaced } from "../../words";
import { BuildingTile, Farmer, Peaks, Picture, Sign } from "./art";
import { componentsOf, stateOf } from "./messages";

const KINDS = ["post-office", "harbor", "church", "warehouse", "station", "coal-mine", "gold-mine"];

const meIn = (view: MatchView) => stateOf(view).players[view.mySeat ?? 0];
const isIn = (phase: OregonPhase) => (view: MatchView) => stateOf(view).phase === phase;
const mayPlace = isIn(OregonPhase.PLACE);
const farmersOf = (view: MatchView) => meIn(view)?.farmers.length ?? 0;

function payments(game: GameInfo): string {
  const said = componentsOf(game).buildings.map(
    ({ name, earns }) => `${capitalised(spaced(name))}: ${earns}.`,
  );
  return said.join("\n");
}

function Card({ x, name }: { x: number; name: string }) {
  return (
    <At x={x} y={60}>
      <CardFace />
      <At x={0} y={0} scale={0.9}>
        <Sign name={name} />
      </At>
    </At>
  );
}

/** Spaces of 40 units, from the origin. */
function Land({ columns, rows, isLit }: { columns: number; rows: number; isLit?: boolean }) {
  return range(columns * rows).map((n) => (
    <rect
      key={n}
      x={(n % columns) * 40}
      y={Math.floor(n / columns) * 40}
      width="40"
      height="40"
      fill={isLit ? "#dbe6b0" : "#b4ca80"}
      stroke={isLit ? "#fff" : "#33261d33"}
      stroke-width={isLit ? 2.5 : 1}
    />
  ));
}

function Settled({ x, y, seat = 0 }: { x: number; y: number; seat?: number }) {
  return (
    <At x={x} y={y} scale={0.9}>
      <Farmer seat={seat} />
    </At>
  );
}

export const lessons: Lesson[] = [
  {
    title: "Farmers earn from buildings",
    text: () =>
      "A farmer earns points from each building next to it, diagonals included. The most points win. " +
      "To begin, everybody puts one building, their start tile, on the map.",
    isDue: () => true,
    Picture: () => (
      <At x={100} y={20}>
        <Land columns={3} rows={2} />
        <At x={60} y={20} scale={0.95}>
          <BuildingTile kind="post-office" />
        </At>
        <Settled x={20} y={60} />
        <Settled x={100} y={20} seat={1} />
        <Caption x={-40} y={65}>
          earns
        </Caption>
        <Caption x={164} y={25}>
          earns
        </Caption>
      </At>
    ),
  },
  {
    title: "Two cards settle a farmer",
    text: () =>
      "In your turn you place a farmer or a building. A farmer costs two landscape cards: the symbols " +
      "at the edges of the map, in line with its space. The spaces that your hand can pay for are lit.",
    isDue: mayPlace,
    Picture: () => (
      <>
        <Card x={36} name="wagon" />
        <Card x={86} name="bison" />
        <Arrow x={132} y={60} />
        <At x={198} y={40} scale={0.9}>
          <Land columns={3} rows={2} isLit />
          <At x={60} y={-22} scale={0.9}>
            <Sign name="wagon" />
          </At>
          <At x={-23} y={40} scale={0.9}>
            <Sign name="bison" />
          </At>
          <Settled x={60} y={60} />
        </At>
      </>
    ),
  },
  {
    title: "The joker",
    text: () =>
      "The joker stands for any one landscape card. Pick it, and more spaces light up. " +
      "You get it back when a warehouse pays one of your farmers.",
    isDue: (view) => view.legalMoves.some((move) => move.includes("joker")),
    Picture: () => <Regained token="joker" kind="warehouse" />,
  },
  {
    title: "What each building pays",
    text: (game) => `Each farmer is paid once by each building next to it.\n${payments(game)}`,
    isDue: (view) => mayPlace(view) && farmersOf(view) > 0,
    Picture: () =>
      KINDS.map((kind, n) => {
        const [x, y] = [40 + n * 40, n % 2 ? 80 : 40];
        return (
          <g key={kind}>
            <At x={x} y={y} scale={0.95}>
              <BuildingTile kind={kind} />
            </At>
            <Caption x={x} y={n % 2 ? 114 : 16}>
              {spaced(kind)}
            </Caption>
          </g>
        );
      }),
  },
  {
    title: "Building",
    text: () =>
      "Pick a building card to build it. It also costs one landscape card in line with the space, which " +
      "must suit the building. It pays every farmer next to it at once, your rivals' too.",
    isDue: (view) =>
      farmersOf(view) > 0 && view.legalMoves.some((move) => move.startsWith("build ")),
    Picture: () => (
      <>
        <Card x={36} name="gold-mine" />
        <Card x={86} name="eagle" />
        <Arrow x={140} y={60} />
        <At x={176} y={20}>
          <Land columns={3} rows={2} />
          <At x={20} y={20} scale={0.9}>
            <Peaks />
          </At>
          <At x={60} y={20} scale={0.95}>
            <BuildingTile kind="gold-mine" />
          </At>
          <Settled x={60} y={60} />
          <Settled x={100} y={60} seat={1} />
        </At>
      </>
    ),
  },
  {
    title: "The extra turn",
    text: () =>
      "Once in a turn, you may spend this token to place again, with the cards that you have left. " +
      "You get it back when a station pays one of your farmers.",
    isDue: (view) => view.legalMoves.includes("extra"),
    Picture: () => <Regained token="extra-turn" kind="station" />,
  },
  {
    title: "Refilling your hand",
    text: () =>
      "Your turn ends by drawing back up to four cards, with at least one from each deck. " +
      "Landscape cards settle farmers, and building cards build.",
    isDue: isIn(OregonPhase.REFILL),
    Picture: () =>
      ["settler", "campfire", "bison", "church"].map((name, n) => (
        <Card key={name} x={76 + n * 56} name={name} />
      )),
  },
  {
    title: "Groups of three",
    text: (game) =>
      `A farmer that makes a group of three of yours, touching by their sides, earns ${componentsOf(game).groupPoints}. ` +
      "Adding to a group that had three already earns nothing.",
    isDue: (view) => mayPlace(view) && farmersOf(view) >= 2,
    Picture: () => (
      <At x={100} y={20}>
        <Land columns={3} rows={2} />
        <Settled x={20} y={20} />
        <Settled x={60} y={20} />
        <Settled x={60} y={60} />
      </At>
    ),
  },
  {
    title: "Mine tiles are secret",
    text: () =>
      "A mine pays with a face-down tile. Only you know its worth, which is added to your score at the end. " +
      "So a rival who seems to be behind may not be.",
    isDue: (view) =>
      stateOf(view).players.some((player) => player.coalTiles + player.goldTiles > 0),
    Picture: () =>
      ["coal-mine", "gold-mine"].map((kind, n) => (
        <At key={kind} x={40 + n * 150} y={60}>
          <BuildingTile kind={kind} />
          <Arrow x={42} y={0} />
          <rect
            x="66"
            y="-19"
            width="38"
            height="38"
            rx="6"
            fill={n ? "#f6c02f" : "#a7a7b0"}
            stroke="#7a5c38"
          />
          <Caption x={85} y={5}>
            ?
          </Caption>
        </At>
      )),
  },
  {
    title: "The end",
    text: (game) =>
      `The last round comes when a player has placed all ${componentsOf(game).farmers} farmers, or as many ` +
      "stacks of buildings are empty as there are players. A tie goes to whoever has more farmers on the map. " +
      "If you can ever place nothing, you pass and draw a new hand.",
    isDue: (view) =>
      Boolean(stateOf(view).ending) ||
      view.legalMoves.includes("pass") ||
      stateOf(view).players.some((player) => player.farmersLeft <= 4),
    Picture: () =>
      range(14).map((n) => <Settled key={n} x={40 + (n % 7) * 40} y={n < 7 ? 38 : 80} />),
  },
];

function Regained({ token, kind }: { token: string; kind: string }) {
  return (
    <>
      <At x={56} y={40}>
        <Land columns={2} rows={1} />
        <At x={20} y={20} scale={0.95}>
          <BuildingTile kind={kind} />
        </At>
        <Settled x={60} y={20} />
      </At>
      <Arrow x={176} y={60} />
      <Picture name={token} transform="translate(238 60) scale(1.7)" />
    </>
  );
}

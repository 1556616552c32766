/** Cinque Terre's rules, with pictures. */

import type { GameInfo, MatchView } from "turnfold-client";
import { CinqueTerrePhase } from "turnfold-client/v1/cinque_terre_pb";
import type { Lesson } from "../../board/table";
import { Arrow, At, Caption, CardFace } from "../../teaching/drawing";
import { range } from "../../words";
import { Cart, Drawn, Houses } from "./art";
import { componentsOf, stateOf } from "./messages";
import { unlistedPrice } from "./scene";

const meIn = (view: MatchView) => stateOf(view).players[view.mySeat ?? 0];
const may = (verb: string) => (view: MatchView) =>
  view.legalMoves.some((move) => move.startsWith(verb));
const longestRow = (view: MatchView) =>
  Math.max(...(meIn(view)?.rows.map((row) => row.cubes.length) ?? []));

/** The worth of each order of a kind, so that a picture shows one that the match really has. */
function orderLire(game: GameInfo, isStarting = false): number[] {
  const orders = componentsOf(game).orders.filter(({ starting }) => starting === isStarting);
  return orders.map(({ lire }) => lire);
}

function vendorLire(game: GameInfo): number | undefined {
  return componentsOf(game).road.find(({ village }) => village)?.vendorLire;
}

function Card({ x, y = 52, produce }: { x: number; y?: number; produce: string }) {
  return (
    <At x={x} y={y} scale={0.85}>
      <CardFace />
      <Drawn produce={produce} transform="scale(.9)" />
    </At>
  );
}

function Crate({ x, y = 52, produce }: { x: number; y?: number; produce: string }) {
  return (
    <At x={x} y={y} scale={0.8}>
      <rect
        x="-21"
        y="-21"
        width="42"
        height="42"
        rx="7"
        fill="#f3e4bf"
        stroke="#8a6238"
        stroke-width="2.5"
      />
      <Drawn produce={produce} transform="scale(.85)" />
    </At>
  );
}

function Village({ x, y, scale = 0.55 }: { x: number; y: number; scale?: number }) {
  return (
    <At x={x - 80 * scale} y={y} scale={scale}>
      <Houses variety={x} />
    </At>
  );
}

function Truck({ x }: { x: number }) {
  return (
    <At x={x} y={54} scale={1.3}>
      <Cart seat={0} />
    </At>
  );
}

function Order(props: { game: GameInfo; isSecret?: boolean; isStarting?: boolean }) {
  const { game, isSecret, isStarting } = props;
  return (
    <>
      <rect
        x="10"
        y="66"
        width="300"
        height="40"
        rx="6"
        fill={isSecret ? "#cdbfe6" : "#fffaf0"}
        stroke="#7a5c38"
      />
      {[90, 175, 260].map((x) => (
        <Village key={x} x={x} y={50} />
      ))}
      <Caption x={40} y={91}>
        {orderLire(game, isStarting)[0]} lire
      </Caption>
      {isStarting && <Drawn produce="grapes" transform="translate(175 86) scale(.8)" />}
      <Drawn produce="lemons" transform="translate(90 86) scale(.8)" />
      <Drawn produce="olives" transform="translate(260 86) scale(.8)" />
    </>
  );
}

/** In a match, its prices are two that have been rolled there. */
function Sale({ view }: { view?: MatchView }) {
  const pips = view ? stateOf(view).villages.flatMap(({ dice }) => Object.values(dice)) : [];
  const [high, low] = pips.length > 0 ? [Math.max(...pips), Math.min(...pips)] : [6, 3];
  return (
    <>
      <Crate x={44} y={60} produce="grapes" />
      <Arrow x={96} y={60} />
      <Village x={190} y={56} scale={0.8} />
      <rect x="134" y="56" width="112" height="42" rx="6" fill="#fffaf0" />
      <Drawn produce="grapes" transform="translate(154 77) scale(.6)" />
      <Drawn produce="zucchini" transform="translate(206 77) scale(.6)" />
      <Caption x={174} y={82}>
        {high}
      </Caption>
      <Caption x={228} y={82}>
        {low}
      </Caption>
      <Caption x={282} y={65}>
        +{high} lire
      </Caption>
    </>
  );
}

function Steps({ captions }: { captions: string[] }) {
  const width = 320 / captions.length;
  return captions.map((caption, n) => (
    <Caption key={caption} x={(n + 0.5) * width} y={104}>
      {caption}
    </Caption>
  ));
}

export const lessons: Lesson[] = [
  {
    title: "From the fields to the villages",
    text: () =>
      "Harvest produce in the three fields, and sell it in the five villages. The most lire win. " +
      "To begin, start your cart at a field, best one that grows what your cards show.",
    isDue: () => true,
    Picture: () => (
      <>
        <Crate x={36} produce="tomatoes" />
        <Crate x={72} produce="grapes" />
        <Arrow x={112} y={54} />
        <Truck x={160} />
        <Arrow x={208} y={54} />
        <Village x={268} y={70} />
        <Steps captions={["harvest", "move", "sell"]} />
      </>
    ),
  },
  {
    title: "Three actions in a turn",
    text: () =>
      "Each action is one of these: take a produce card, move 1 to 4 places clockwise, harvest, or sell. " +
      "Mix and repeat them as you like, or end the turn early.",
    isDue: may("take"),
    Picture: () => (
      <>
        <Card x={40} produce="oranges" />
        <Truck x={120} />
        <Crate x={200} produce="oranges" />
        <Village x={280} y={68} scale={0.5} />
        <Steps captions={["take", "move", "harvest", "sell"]} />
      </>
    ),
  },
  {
    title: "Harvesting",
    text: (game) =>
      "At a field, each cube costs one card of its kind, or two alike of another kind. Harvests in a row " +
      `are a single action, so fill up: your cart holds ${componentsOf(game).cartSize}.`,
    isDue: may("harvest"),
    Picture: () => (
      <>
        <Card x={44} y={60} produce="lemons" />
        <Caption x={84} y={65}>
          or
        </Caption>
        <Card x={124} y={60} produce="garlic" />
        <Card x={166} y={60} produce="garlic" />
        <Arrow x={218} y={60} />
        <Crate x={272} y={60} produce="lemons" />
      </>
    ),
  },
  {
    title: "Selling",
    text: (_, view) =>
      `Each village lists its prices. Produce that is not listed sells for ${view ? unlistedPrice(stateOf(view)) : "one fixed price"}. ` +
      "In a village, pick a cube in your cart to sell it. Sales in a row are a single action. " +
      "Each cube stays in your row for that village.",
    isDue: (view) => (meIn(view)?.cart.length ?? 0) > 0 && !stateOf(view).openAction,
    Picture: Sale,
  },
  {
    title: "Public orders",
    text: () =>
      "Each strip below the villages is an order. It asks for the produce shown to be sold in the village " +
      "above it. If your rows meet a public order when your turn ends, you win it, one in a turn. A cube " +
      "counts for any number of orders.",
    isDue: may("sell"),
    Picture: ({ game }) => <Order game={game} />,
  },
  {
    title: "Your starting order",
    text: () =>
      "The strip with a padlock is yours alone, and secret. At the end it earns its lire if you have met " +
      "all of it. Otherwise it costs 3 for each part that is missing.",
    isDue: (view) => longestRow(view) > 0 && !stateOf(view).openAction,
    Picture: ({ game }) => <Order game={game} isSecret isStarting />,
  },
  {
    title: "Private orders",
    text: () =>
      "After winning an order, you draw the next. Show it, and it becomes public. Or keep it private: at " +
      "the end it earns its lire if you have met it, and costs as many if you have not.",
    isDue: (view) => stateOf(view).phase === CinqueTerrePhase.KEEP,
    Picture: ({ game }) => <Order game={game} isSecret />,
  },
  {
    title: "The Most Popular Vendor",
    text: (game) =>
      `A row holds ${componentsOf(game).rowSize} cubes, and then you can sell no more there. The first to fill ` +
      "their row in a village wins its Most Popular Vendor card, worth the lire on the gold coin.",
    isDue: (view) => longestRow(view) >= 4,
    Picture: ({ game }) => (
      <>
        {range(8).map((n) => (
          <Crate
            key={n}
            x={40 + (n % 4) * 38}
            y={n < 4 ? 41 : 79}
            produce={["olives", "tomatoes", "garlic"][n % 3] ?? ""}
          />
        ))}
        <Arrow x={208} y={60} />
        <circle cx="266" cy="60" r="26" fill="#f0bd54" stroke="#b58322" stroke-width="4" />
        <Caption x={266} y={65}>
          {vendorLire(game)}
        </Caption>
      </>
    ),
  },
  {
    title: "The end",
    text: (game) => {
      const { cardsToEnd, roundsToEnd } = componentsOf(game);
      return (
        `Everybody has one last turn once a player has won ${cardsToEnd} public orders and vendor cards, two kinds of ` +
        `produce have run out, or ${roundsToEnd} rounds are over. Then the secret orders are scored. A tie goes to whoever won more cards.`
      );
    },
    isDue: (view) =>
      Boolean(stateOf(view).ending) || stateOf(view).players.some(({ cardsWon }) => cardsWon >= 3),
    Picture: ({ game }) =>
      range(5).map((n) => (
        <At key={n} x={56 + n * 52} y={60}>
          <CardFace fill={n === 2 ? "#f0bd54" : undefined} />
          <Caption x={0} y={5}>
            {n === 2 ? vendorLire(game) : orderLire(game).at(n % 2 ? -n : n)}
          </Caption>
        </At>
      )),
  },
];

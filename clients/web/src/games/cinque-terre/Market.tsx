/** The cards on offer, the viewer's cart and hand, and every choice that is not a place. */

import { useContext, useLayoutEffect } from "preact/hooks";
import { CinqueTerrePhase } from "turnfold-client/v1/cinque_terre_pb";
import { Choosing } from "../../board/choosing";
import { Group, MoveButton, Piece, playing, useChoice } from "../../board/controls";
import { useSlots } from "../../board/slots";
import { isFinger } from "../../taps";
import { capitalised, counted } from "../../words";
import { Produce } from "./art";
import { harvests, type Scene, unlistedPrice } from "./scene";
import { orderInWords } from "./wording";

export function Market({ scene }: { scene: Scene }) {
  const { board, components, state, me } = scene;
  const [unpaid, setUnpaid] = useChoice<string>(board.view);
  const { chosen } = useContext(Choosing);
  useLayoutEffect(
    () => void (chosen && !chosen.startsWith(`harvest ${unpaid}`) && setUnpaid()),
    [chosen],
  );
  const faceUp = useSlots(state.faceUpCards, components.faceUpCards);
  const isMyTurn = board.view.legalMoves.length > 0;
  const whose = board.isBorrowed ? "Their" : "Your";

  // Two cards are never spent without asking. A finger is asked by the confirmation.
  function harvest(produce: string) {
    const [first = "", other] = harvests(board, produce);
    const isPlain = first === `harvest ${produce}` && !other;
    setUnpaid(isPlain || (isFinger() && !other) ? undefined : produce);
    if (isPlain || isFinger()) board.play(first);
  }

  let offer = (
    <>
      <Group caption="Produce cards to take">
        {faceUp.slots.map((produce, slot) =>
          produce ? (
            <Piece
              key={slot}
              class="card"
              label={`The face-up ${produce} card`}
              {...faceUp.at(slot, playing(board, `take ${produce}`))}
            >
              <Produce name={produce} />
            </Piece>
          ) : (
            <span key={slot} class="card gap" />
          ),
        )}
        <Piece
          class="card deck"
          label={`The deck, of ${counted(state.deck, "card")}`}
          {...playing(board, "take deck")}
        >
          deck
        </Piece>
      </Group>
      <span class="closing">
        <MoveButton board={board} move="end" label="End the turn" />
      </span>
    </>
  );
  if (unpaid) offer = <Payment scene={scene} produce={unpaid} onBack={() => setUnpaid()} />;
  if (isMyTurn && state.phase === CinqueTerrePhase.CLAIM) offer = <Claims scene={scene} />;
  if (isMyTurn && state.phase === CinqueTerrePhase.KEEP) {
    offer = (
      <Group class="whole" caption="The order that you drew is marked above">
        <MoveButton board={board} move="keep" label="Keep it private" />
        <MoveButton board={board} move="show" label="Show it" />
      </Group>
    );
  }

  return (
    <div class="tray">
      <div class="offer">{offer}</div>
      {me && (
        <>
          <Load
            scene={scene}
            caption={`${whose} cart · unlisted sells for ${unlistedPrice(state)}`}
          />
          <Crops scene={scene} unpaid={unpaid} onHarvest={harvest} />
          <Hand scene={scene} caption={`${whose} hand`} />
        </>
      )}
    </div>
  );
}

function Load({
  scene: { board, components, state, me, coming },
  caption,
}: {
  scene: Scene;
  caption: string;
}) {
  const cart = useSlots(me?.cart ?? [], components.cartSize);
  const prices = state.villages.find(({ name }) => name === me?.space)?.prices;
  const loaded = coming.find((deed) => deed.case === "harvested")?.value.produce;
  return (
    <Group class="load" caption={caption}>
      {cart.slots.map((produce, slot) => {
        if (!produce) {
          return (
            <span key={slot} class="crate ghost">
              {loaded && slot === cart.slots.indexOf("") && <Produce name={loaded} />}
            </span>
          );
        }
        const target = cart.at(slot, playing(board, `sell ${produce}`));
        const label = target.onPick
          ? `Sell ${produce} for ${prices?.[produce]}`
          : `A cube of ${produce}`;
        return (
          <Piece key={slot} class="crate loaded" label={label} {...target}>
            <Produce name={produce} />
            {prices && <b class="tag">{prices[produce]}</b>}
          </Piece>
        );
      })}
    </Group>
  );
}

/** What grows where the cart stands. */
function Crops(props: { scene: Scene; unpaid?: string; onHarvest(produce: string): void }) {
  const { board, components, state, me } = props.scene;
  const supply = state.fields.find(({ name }) => name === me?.space)?.supply;
  const kinds = components.produce.filter((produce) => supply && produce in supply);
  return (
    <Group class="harvest" caption={supply ? "Harvest here" : "Harvest at a field"}>
      {kinds.map((produce) => {
        const moves = harvests(board, produce);
        return (
          <Piece
            key={produce}
            class="crate growing"
            label={`${moves.length > 0 ? `Harvest ${produce}` : capitalised(produce)}, ${supply?.[produce]} left`}
            move={moves[0]}
            isChosen={produce === props.unpaid || undefined}
            isHinted={moves.includes(board.hinted)}
            isPlayed={moves.includes(board.played ?? "")}
            onPick={moves.length > 0 && (() => props.onHarvest(produce))}
          >
            <Produce name={produce} />
          </Piece>
        );
      })}
    </Group>
  );
}

/** Each kind has its own place, held or not. */
function Hand({ scene: { components, me }, caption }: { scene: Scene; caption: string }) {
  const count = (produce: string) => me?.hand.filter((card) => card === produce).length ?? 0;
  return (
    <Group class="hand" caption={caption}>
      {components.produce.map((produce) => (
        <Piece
          key={produce}
          class={count(produce) ? "held" : "held none"}
          label={counted(count(produce), `${produce} card`)}
        >
          <Produce name={produce} />
          {count(produce) || ""}
        </Piece>
      ))}
    </Group>
  );
}

function Payment({
  scene: { board },
  produce,
  onBack,
}: {
  scene: Scene;
  produce: string;
  onBack(): void;
}) {
  return (
    <Group class="whole" caption={`Pay for the ${produce} with`}>
      {harvests(board, produce).map((move) => {
        const pair = move.split(" with ")[1];
        return (
          <Piece
            key={move}
            class="card"
            label={pair ? `Pay 2 ${pair} cards` : `Pay 1 ${produce} card`}
            {...playing(board, move)}
          >
            <Produce name={pair ?? produce} />
            <b class="tag">{pair ? 2 : 1}</b>
          </Piece>
        );
      })}
      <Piece class="button" label="Back" onPick={onBack}>
        Back
      </Piece>
    </Group>
  );
}

function Claims({ scene: { board, components } }: { scene: Scene }) {
  const orders = components.orders.filter(({ number }) =>
    board.view.legalMoves.includes(`claim ${number}`),
  );
  return (
    <Group class="whole" caption="The orders that you meet">
      {orders.map((order) => (
        <Piece
          key={order.number}
          class="button claim"
          label={`Win the order for ${orderInWords(order)}: ${order.lire} lire`}
          {...playing(board, `claim ${order.number}`)}
        >
          {order.lire}
          {order.parts.toReversed().map(({ village, produce }) => (
            <Produce key={village + produce} name={produce} />
          ))}
        </Piece>
      ))}
    </Group>
  );
}

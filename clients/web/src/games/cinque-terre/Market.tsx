/** The cards on offer, and the viewer's hand and cart. */

import { Group, MoveButton, Piece, playing } from "../../board/controls";
import { counted, range } from "../../words";
import { Produce } from "./art";
import { harvests, type Scene } from "./scene";

export function Market({ scene }: { scene: Scene }) {
  const { board, components, state, me } = scene;
  const prices = state.villages.find(({ name }) => name === me?.space)?.prices;
  return (
    <div class="tray market">
      <Group caption="Cards to take">
        {state.faceUpCards.map((produce, index) => (
          <Piece
            key={index}
            class="card"
            label={`The face-up ${produce} card`}
            {...playing(board, `take ${produce}`)}
          >
            <Produce name={produce} />
          </Piece>
        ))}
        <Piece
          class="card deck"
          label={`The deck, of ${counted(state.deck, "card")}`}
          {...playing(board, "take deck")}
        >
          {state.deck}
        </Piece>
      </Group>
      {me && (
        <>
          <Group class="hand" caption={me.hand.length > 0 ? "Your hand" : "Your hand is empty"}>
            {[...new Set(me.hand)].map((produce) => {
              const count = me.hand.filter((card) => card === produce).length;
              return (
                <Piece key={produce} class="card held" label={counted(count, `${produce} card`)}>
                  <Produce name={produce} />
                  {count > 1 && <b class="tag">×{count}</b>}
                </Piece>
              );
            })}
          </Group>
          <Group caption="Your cart">
            {range(components.cartSize).map((slot) => {
              const produce = me.cart[slot];
              if (!produce) return <span key={slot} class="crate" />;
              const target = playing(board, `sell ${produce}`);
              const label = target.onPick
                ? `Sell ${produce} for ${prices?.[produce]}`
                : `A cube of ${produce}`;
              return (
                <Piece key={slot} class="crate loaded" label={label} {...target}>
                  <Produce name={produce} />
                  {target.onPick && <b class="tag">+{prices?.[produce]}</b>}
                </Piece>
              );
            })}
          </Group>
          <span class="closing">
            <MoveButton board={board} move="end" label="End the turn" />
          </span>
        </>
      )}
    </div>
  );
}

export function Payment({
  scene: { board },
  produce,
  onBack,
}: {
  scene: Scene;
  produce: string;
  onBack(): void;
}) {
  return (
    <div class="tray market">
      <Group caption={`How will you pay for the ${produce}?`}>
        {harvests(board, produce).map((move) => {
          const pair = move.split(" with ")[1];
          return (
            <Piece
              key={move}
              class="payment"
              label={pair ? `Pay two ${pair} cards` : `Pay one ${produce} card`}
              {...playing(board, move)}
            >
              {(pair ? [pair, pair] : [produce]).map((card, index) => (
                <span key={index} class="card">
                  <Produce name={card} />
                </span>
              ))}
            </Piece>
          );
        })}
      </Group>
      <button type="button" class="button" onClick={onBack}>
        Back
      </button>
    </div>
  );
}

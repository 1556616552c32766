/** The viewer's cards and tokens, and every choice that is not a space. */

import type { OregonView } from "turnfold-client/v1/oregon_pb";
import { Group, Icon, MoveButton, Piece, playing } from "../../board/controls";
import type { BoardProps } from "../../board/table";
import { spaced } from "../../words";
import { Farmer, Picture, SYMBOL_COLOURS } from "./art";
import type { Choice, narrow } from "./placing";

interface HandProps {
  board: BoardProps;
  state: OregonView;
  offer: ReturnType<typeof narrow>;
  choice: Choice;
  choose(choice?: Choice): void;
}

export function Hand({ board, state, offer, choice, choose }: HandProps) {
  const { mySeat } = board.view;
  const me = state.players[mySeat ?? -1];
  if (mySeat === undefined || !me) return null;

  if (choice.space) {
    return (
      <div class="tray">
        <Group caption={`How will you pay for ${choice.space}?`}>
          {offer.fitting
            .filter(({ space }) => space === choice.space)
            .map(({ move, cards }) => (
              <Piece
                key={move}
                class="payment"
                label={`Pay with ${cards.join(" and ")}`}
                {...playing(board, move)}
              >
                {cards.map((card, index) => (
                  <span key={index} class="card">
                    <Face name={card} />
                  </span>
                ))}
              </Piece>
            ))}
        </Group>
        <button
          type="button"
          class="button"
          onClick={() => choose({ ...choice, space: undefined })}
        >
          Back
        </button>
      </div>
    );
  }

  const choosing = (piece: string) => ({
    onPick: offer.pieces.has(piece) && (() => choose({ piece })),
    isChosen: piece === offer.piece,
  });
  const landscapes = me.hand.filter((card) => card in SYMBOL_COLOURS);
  const buildings = me.startTile
    ? [me.startTile]
    : me.hand.filter((card) => !(card in SYMBOL_COLOURS));
  const decks = { landscape: state.landscapeDeck, building: state.buildingDeck };
  const isDrawing = board.view.legalMoves.some((move) => move.startsWith("draw "));

  return (
    <div class="tray">
      <Group caption={me.startTile ? "Start tile" : "What to place"}>
        {!me.startTile && (
          <Piece class="card" label="A farmer" {...choosing("farmer")}>
            <Icon>
              <Farmer seat={mySeat} />
            </Icon>
            farmer
          </Piece>
        )}
        {buildings.map((kind, index) => (
          <Piece key={index} class="card" label={`The ${spaced(kind)}`} {...choosing(kind)}>
            <Face name={kind} />
          </Piece>
        ))}
      </Group>
      <Group caption={me.startTile ? "Your cards" : "To pay with"}>
        {landscapes.map((symbol, index) => (
          <Piece key={index} class="card" label={`A ${symbol} card`}>
            <Face name={symbol} />
          </Piece>
        ))}
        <Piece
          class={me.joker ? "card token" : "card token spent"}
          label={me.joker ? "The joker" : "The joker is spent"}
          onPick={
            offer.joker || offer.hasBothWays
              ? () => choose({ piece: offer.piece, joker: !offer.joker })
              : false
          }
          isChosen={offer.joker}
        >
          <Face name="joker" />
        </Piece>
      </Group>
      {isDrawing && (
        <Group caption="Draw from">
          {Object.entries(decks).map(([deck, size]) => (
            <Piece
              key={deck}
              class={`card deck ${deck}`}
              label={`Draw a ${deck} card`}
              {...playing(board, `draw ${deck}`)}
            >
              <b>{size}</b>
              {deck}
            </Piece>
          ))}
        </Group>
      )}
      <MoveButton board={board} move="extra" label="Take the extra turn" />
      <MoveButton board={board} move="end" label="End the turn" />
      <MoveButton board={board} move="pass" label="Pass" />
    </div>
  );
}

function Face({ name }: { name: string }) {
  return (
    <>
      <Icon>
        {name in SYMBOL_COLOURS && <circle r="20" fill={SYMBOL_COLOURS[name]} />}
        <Picture name={name} transform={name in SYMBOL_COLOURS ? "scale(.82)" : undefined} />
      </Icon>
      {spaced(name)}
    </>
  );
}

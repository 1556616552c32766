/** The viewer's cards and tokens, and every choice that is not a space. */

import type { OregonComponents, OregonView } from "turnfold-client/v1/oregon_pb";
import { Icon, MoveButton, Piece, playing } from "../../board/controls";
import { useSlots } from "../../board/slots";
import type { BoardProps } from "../../board/table";
import { capitalised, one, spaced } from "../../words";
import { BuildingTile, Farmer, Picture, Sign, SYMBOL_COLOURS } from "./art";
import { type Choice, type narrow, type Placement, paymentInWords } from "./placing";

const HAND_SIZE = 4;

interface HandProps {
  board: BoardProps;
  components: OregonComponents;
  state: OregonView;
  offer: ReturnType<typeof narrow>;
  choice: Choice;
  choose(choice?: Choice): void;
  shown?: Placement;
  hint?: Placement;
}

export function Hand(props: HandProps) {
  return (
    <div class="tray">
      <Cards {...props} />
      <div class="choices">
        <Choices {...props} />
      </div>
    </div>
  );
}

function Cards({ board, state, offer, choose, shown, hint }: HandProps) {
  const { mySeat } = board.view;
  const me = state.players[mySeat ?? -1];
  const { slots } = useSlots(me?.hand ?? [], HAND_SIZE);
  if (mySeat === undefined || !me) return null;

  const choosing = (piece: string) => ({
    onPick: offer.pieces.has(piece) && (() => choose({ piece })),
    isChosen: piece === offer.piece,
    isHinted: piece === hint?.piece,
  });
  const owed = [...(shown?.cards ?? [])];
  const paying = (card: string) =>
    owed.includes(card) && owed.splice(owed.indexOf(card), 1) ? "paying" : "";

  return (
    <section class="cards" aria-label={board.isBorrowed ? "Their hand" : "Your hand"}>
      {me.startTile ? (
        <Piece
          class="card"
          label={`The ${spaced(me.startTile)} start tile`}
          {...choosing(me.startTile)}
        >
          <Face name={me.startTile} />
        </Piece>
      ) : (
        <Piece
          class="card token"
          label={`A farmer, of ${me.farmersLeft} left`}
          {...choosing("farmer")}
        >
          <Icon>
            <Farmer seat={mySeat} />
          </Icon>
          farmer
        </Piece>
      )}
      {slots.map((card, slot) => {
        if (!card) return <span key={slot} class="card gap" />;
        const isLandscape = card in SYMBOL_COLOURS;
        return (
          <Piece
            key={slot}
            class={`card ${paying(card)}`}
            label={isLandscape ? `${capitalised(one(card))} card` : `The ${spaced(card)} card`}
            {...(!isLandscape && !me.startTile && choosing(card))}
          >
            <Face name={card} />
          </Piece>
        );
      })}
      <Piece
        class={`card token ${me.joker ? paying("joker") : "spent"}`}
        label={me.joker ? "The joker" : "The joker is spent"}
        onPick={
          (offer.joker || offer.hasBothWays) &&
          (() => choose({ piece: offer.piece, joker: !offer.joker }))
        }
        isChosen={offer.joker}
      >
        <Icon>
          <Picture name="joker" />
        </Icon>
        {me.joker ? "joker" : "spent"}
      </Piece>
    </section>
  );
}

/** Whatever the decision needs beside the map and the cards. Otherwise, the stacks. */
function Choices({ board, components, state, offer, choice }: HandProps) {
  const { legalMoves } = board.view;
  if (choice.space) {
    return (
      <>
        Pay with
        {offer.fitting
          .filter(({ space }) => space === choice.space)
          .map((placement) => (
            <Piece
              key={placement.move}
              class="button payment"
              label={`Pay with ${paymentInWords(placement)}`}
              {...playing(board, placement.move)}
            >
              {placement.cards.map((card, index) => (
                <Icon key={index}>
                  <Sign name={card} />
                </Icon>
              ))}
            </Piece>
          ))}
      </>
    );
  }
  if (legalMoves.some((move) => move.startsWith("draw "))) {
    const decks = { landscape: state.landscapeDeck, building: state.buildingDeck };
    return Object.entries(decks).map(([deck, size]) => (
      <Piece
        key={deck}
        class={`deck ${deck}`}
        label={`Draw a ${deck} card: ${size} left`}
        {...playing(board, `draw ${deck}`)}
      >
        <b>Draw a {deck} card</b> {size} left
      </Piece>
    ));
  }
  if (legalMoves.length > 0 && !offer.piece) {
    return (
      <>
        <MoveButton board={board} move="extra" label="Take the extra turn" />
        <MoveButton board={board} move="end" label="End the turn" />
        <MoveButton board={board} move="pass" label="Pass" />
      </>
    );
  }
  const kind = components.buildings.find(({ name }) => name === offer.piece);
  if (kind) {
    return (
      <p>
        <b>{capitalised(spaced(kind.name))}:</b> stands on {kind.standsOn}. Each farmer next to it
        earns {kind.earns}.
      </p>
    );
  }
  return components.buildings.map(({ name, earns }) => (
    <Piece
      key={name}
      class="stack"
      label={`${capitalised(spaced(name))}: pays ${earns}. ${state.stacks[name] ?? 0} left`}
    >
      <Icon>
        <BuildingTile kind={name} />
      </Icon>
      {state.stacks[name] ?? 0}
    </Piece>
  ));
}

function Face({ name }: { name: string }) {
  return (
    <>
      <Icon>
        <Sign name={name} />
      </Icon>
      {spaced(name)}
    </>
  );
}

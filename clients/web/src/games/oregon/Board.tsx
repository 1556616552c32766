import { useRef } from "preact/hooks";
import type { Effect } from "turnfold-client";
import { Spot, useChoice } from "../../board/controls";
import { seatColour, seatName } from "../../board/seats";
import type { BoardProps } from "../../board/table";
import { isFinger } from "../../taps";
import { capitalised, spaced } from "../../words";
import { BuildingTile, Farmer } from "./art";
import { Hand } from "./Hand";
import { componentsOf, kindOf, stateOf } from "./messages";
import { type Choice, choiceOf, narrow, placementOf } from "./placing";
import { Territory } from "./Territory";

const SPACE = { x: -22, y: -22, width: 44, height: 44 };
const HALO = { x: -19, y: -19, width: 38, height: 38, rx: 9 };

export function Board(board: BoardProps) {
  const { game, view, recent, preview, play } = board;
  const components = componentsOf(game);
  const state = stateOf(view);
  const [own, choose] = useChoice<Choice>(view);
  const [hint, shown] = [placementOf(board.hinted), placementOf(preview?.move ?? "")];
  const played = placementOf(board.played ?? "");
  const choice = own ?? choiceOf(shown ?? hint);
  const offer = narrow(view.legalMoves, choice);
  const { piece = "", fitting } = offer;
  const ghost = shown?.space ?? choice.space;
  const effects = shown
    ? (preview?.outcome?.effects ?? [])
    : recent.flatMap((event) => event.effects);

  // A hint that comes late, while another move is on show, must not undo a zoom.
  const shownHint = useRef("");
  if (preview?.move === board.hinted) shownHint.current = board.hinted;

  function pick(space: string) {
    const ways = fitting.filter((placement) => placement.space === space);
    const [first, other] = ways;
    choose({ ...choice, space: other && space });
    // A finger only chooses, so the first way to pay can stand until another is picked.
    if (first && (!other || isFinger()))
      play((ways.find(({ move }) => move === shown?.move) ?? first).move);
  }

  const pieces = (at: (space: string) => string) => (
    <>
      {recent.map(({ kind }) => {
        const space = kind.case === "moved" && placementOf(kind.value.move)?.space;
        const colour = kind.case === "moved" && seatColour(game.name, kind.value.seat);
        return (
          space &&
          colour && (
            <rect
              key={space}
              class="lately"
              transform={at(space)}
              stroke={colour}
              {...SPACE}
              rx="7"
            />
          )
        );
      })}
      {Object.entries(state.buildings).map(([space, kind]) => (
        <g key={`building ${space}`} transform={at(space)}>
          <title>{`${capitalised(spaced(kind))} on ${space}`}</title>
          <g class="arriving">
            <BuildingTile kind={kind} />
          </g>
        </g>
      ))}
      {state.players.flatMap(({ farmers }, seat) =>
        farmers.map((space) => (
          <g key={`farmer ${space}`} transform={at(space)}>
            <title>{`${seatName(view, seat)}'s farmer on ${space}`}</title>
            <g class="arriving">
              <Farmer seat={seat} />
            </g>
          </g>
        )),
      )}
      {ghost && (
        <g class="ghost" transform={at(ghost)}>
          {piece === "farmer" ? <Farmer seat={state.turn} /> : <BuildingTile kind={piece} />}
        </g>
      )}
      {[...new Set(fitting.map(({ space }) => space))].map((space) => (
        <Spot
          key={`spot ${space}`}
          label={`Place the ${spaced(piece)} on ${space}`}
          transform={at(space)}
          move={fitting.find((placement) => placement.space === space)?.move}
          isChosen={space === ghost}
          onPick={() => pick(space)}
        >
          <rect {...SPACE} fill="transparent" />
          <rect class="rim" {...HALO} />
          <rect class="halo" {...HALO} />
        </Spot>
      ))}
      {played && (
        <g class="played" transform={at(played.space)}>
          <rect class="halo" {...SPACE} rx="9" />
        </g>
      )}
      {hint && (
        <g class="hinted" transform={at(hint.space)}>
          <rect class="halo" {...HALO} />
        </g>
      )}
      {[...earnings(effects)].map(([space, points]) => (
        <text key={`earned ${space}`} class="earned" transform={at(space)} x="12" y="-9">
          +{points}
        </text>
      ))}
    </>
  );

  return (
    <>
      <Territory components={components} subject={`${piece} ${offer.joker} ${shownHint.current}`}>
        {pieces}
      </Territory>
      <Hand {...{ board, components, state, offer, choice, choose, shown, hint }} />
    </>
  );
}

/** What each farmer earns by these. */
function earnings(effects: Effect[]): Map<string, number> {
  const earned = new Map<string, number>();
  for (const effect of effects) {
    const kind = kindOf(effect);
    if (kind.case === "earned" && effect.points > 0) {
      earned.set(kind.value.farmer, (earned.get(kind.value.farmer) ?? 0) + effect.points);
    }
  }
  return earned;
}

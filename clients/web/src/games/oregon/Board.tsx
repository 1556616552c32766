import { useMemo } from "preact/hooks";
import { unpack } from "turnfold-client";
import {
  type OregonComponents,
  OregonComponentsSchema,
  OregonEffectSchema,
  type OregonView,
  OregonViewSchema,
} from "turnfold-client/v1/oregon_pb";
import { Icon, Spot, useChoice } from "../../board/controls";
import { seatName } from "../../board/seats";
import type { BoardProps } from "../../board/table";
import { capitalised, spaced } from "../../words";
import { BuildingTile, Farmer } from "./art";
import { Hand } from "./Hand";
import { type Choice, narrow, placementOf, usesJoker } from "./placing";
import { Territory } from "./Territory";

export function Board(board: BoardProps) {
  const { game, view, recent, hinted, play } = board;
  const components = useMemo(() => unpack(game.components, OregonComponentsSchema), [game]);
  const state = unpack(view.state, OregonViewSchema);
  const [chosen, choose] = useChoice<Choice>(view);
  const hint = placementOf(hinted);
  const choice = chosen ?? (hint ? { piece: hint.piece, joker: usesJoker(hint) } : {});
  const offer = narrow(view.legalMoves, choice);
  const { piece = "", fitting } = offer;
  const lately = recent.flatMap(({ kind }) =>
    kind.case === "moved" ? (placementOf(kind.value.move)?.space ?? []) : [],
  );

  function pick(space: string) {
    const [only, other] = fitting.filter((placement) => placement.space === space);
    if (only && !other) play(only.move);
    else choose({ ...choice, space });
  }

  const pieces = (at: (space: string) => string) => (
    <>
      {lately.map((space) => (
        <rect
          key={space}
          class="lately"
          transform={at(space)}
          x="-22"
          y="-22"
          width="44"
          height="44"
          rx="7"
        />
      ))}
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
      {[...earnings(board)].map(([space, points]) => (
        <text key={`earned ${space}`} class="earned" transform={at(space)} x="12" y="-9">
          +{points}
        </text>
      ))}
      {[...new Set(fitting.map(({ space }) => space))].map((space) => (
        <Spot
          key={`spot ${space}`}
          label={`Place the ${spaced(piece)} on ${space}`}
          transform={at(space)}
          isChosen={space === choice.space || undefined}
          isHinted={space === hint?.space && piece === hint.piece}
          onPick={() => pick(space)}
        >
          <rect x="-22" y="-22" width="44" height="44" fill="transparent" />
          <rect class="halo" x="-18" y="-18" width="36" height="36" rx="9" />
          <g class="ghost">
            {piece === "farmer" ? <Farmer seat={state.turn} /> : <BuildingTile kind={piece} />}
          </g>
        </Spot>
      ))}
    </>
  );

  return (
    <>
      <Territory components={components}>{pieces}</Territory>
      <Hand board={board} state={state} offer={offer} choice={choice} choose={choose} />
      <Stacks components={components} state={state} />
    </>
  );
}

/** What each farmer has lately earned. */
function earnings({ recent }: BoardProps): Map<string, number> {
  const earned = new Map<string, number>();
  for (const { detail, points } of recent.flatMap((event) => event.effects)) {
    const { kind } = unpack(detail, OregonEffectSchema);
    if (kind.case === "earned" && points > 0) {
      earned.set(kind.value.farmer, (earned.get(kind.value.farmer) ?? 0) + points);
    }
  }
  return earned;
}

function Stacks({ components, state }: { components: OregonComponents; state: OregonView }) {
  return (
    <ul class="stacks" aria-label="Buildings">
      {components.buildings.map(({ name, standsOn, earns }) => (
        <li key={name} title={`Stands on ${standsOn}`}>
          <Icon>
            <BuildingTile kind={name} />
          </Icon>
          <span>
            <b>{capitalised(spaced(name))}</b> ×{state.stacks[name] ?? 0}
            <small>Pays {earns}</small>
          </span>
        </li>
      ))}
    </ul>
  );
}

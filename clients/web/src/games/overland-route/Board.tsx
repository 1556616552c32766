import type { OverlandRouteFace } from "turnfold-client/v1/overland_route_pb";
import { Group, Piece, playing, useChoice } from "../../board/controls";
import type { BoardProps } from "../../board/table";
import { Card, HEIGHT, WIDTH } from "./art";
import { changeOf, faceInWords, faceOf } from "./changes";
import { Diamond } from "./Diamond";
import { componentsOf, stateOf } from "./messages";

const TURNS = ["rotate _", "flip _ horizontal", "flip _ vertical"];

export function Board(board: BoardProps) {
  const { game, view, preview } = board;
  const components = componentsOf(game);
  const state = stateOf(view);
  const [own, choose] = useChoice<string>(view);
  const previewed = preview && changeOf(preview.move, components, state);
  const place = previewed?.place ?? own ?? board.hinted.split(" ")[1];

  /** Every option always has its place, so that none moves when a card is picked. */
  function option(pattern: string, name?: string) {
    const change = changeOf(pattern.replace("_", place ?? "_"), components, state);
    const face = faceOf(change, components);
    return (
      <Piece
        key={pattern}
        class="change"
        label={`${name ?? change.caption}${face ? `: ${faceInWords(face)}` : ""}`}
        {...playing(board, change.move)}
      >
        <Face face={face} />
        {!name && change.caption}
      </Piece>
    );
  }

  return (
    <>
      <Diamond {...{ board, components, state, previewed, choose }} chosen={place} />
      <div class="tray">
        <div class="turns">{TURNS.map((pattern) => option(pattern))}</div>
        <Group class="aside" caption="Or replace it with a card that is set aside">
          {state.aside.map((card, n) => (
            <span key={n} class="ways">
              {components.ways.map(({ name }) =>
                option(
                  `replace _ ${card} ${name}`,
                  `The ${n ? "second" : "first"} card set aside, ${name}`,
                ),
              )}
            </span>
          ))}
        </Group>
      </div>
    </>
  );
}

function Face({ face }: { face?: OverlandRouteFace }) {
  return (
    <svg
      class={face ? undefined : "blank"}
      viewBox={`${-WIDTH / 2} ${-HEIGHT / 2} ${WIDTH} ${HEIGHT}`}
      aria-hidden="true"
    >
      <Card face={face} />
    </svg>
  );
}

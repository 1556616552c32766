import { useMemo } from "preact/hooks";
import { unpack } from "turnfold-client";
import {
  OverlandRouteComponentsSchema,
  type OverlandRouteFace,
  OverlandRouteViewSchema,
} from "turnfold-client/v1/overland_route_pb";
import { Group, Piece, useChoice } from "../../board/controls";
import type { BoardProps } from "../../board/table";
import { Card, HEIGHT, WIDTH } from "./art";
import { type Change, changeOf, faceInWords, faceOf } from "./changes";
import { Diamond } from "./Diamond";

export function Board(board: BoardProps) {
  const { game, view, hinted, play } = board;
  const components = useMemo(() => unpack(game.components, OverlandRouteComponentsSchema), [game]);
  const state = unpack(view.state, OverlandRouteViewSchema);
  const changes = view.legalMoves.map((move) => changeOf(move, components, state));
  const [chosen, choose] = useChoice<{ place: string; move?: string; isTapped?: boolean }>(view);
  const choice = chosen ?? changes.find(({ move }) => move === hinted);
  const offered = changes.filter(({ place }) => place === choice?.place);
  const previewed = offered.find(({ move }) => move === choice?.move);

  // A mouse or the keyboard previews a change on the way to it. A finger needs a first tap.
  const option = (change: Change) => (
    <Piece
      key={change.move}
      class="change"
      label={`${change.move}: ${faceInWords(faceOf(change, components))}`}
      isChosen={change === previewed}
      isHinted={change.move === hinted}
      onPoint={(isPointed) => choose(isPointed ? change : { place: change.place })}
      onPick={() =>
        change === previewed ? play(change.move) : choose({ ...change, isTapped: true })
      }
    >
      <Face face={faceOf(change, components)} />
      {change === previewed && chosen?.isTapped ? <b>tap again</b> : change.caption}
    </Piece>
  );

  return (
    <>
      <Diamond
        {...{ board, components, state, changes, previewed }}
        chosen={choice?.place}
        choose={(place) => choose({ place })}
      />
      <div class="tray">
        {choice && (
          <Group caption={`Turn ${choice.place}`}>
            {offered.filter((change) => !change.isReplacement).map(option)}
          </Group>
        )}
        {state.aside.map((card) => {
          const ways = offered.filter((change) => change.isReplacement && change.card === card);
          return (
            <Group
              key={card}
              caption={ways.length > 0 ? `Replace it with ${card}` : `${card} is set aside`}
            >
              {ways.length > 0
                ? ways.map(option)
                : ["front", "back"].map((way) => (
                    <Piece
                      key={way}
                      class="change"
                      label={`${card} ${way}: ${faceInWords(faceOf({ card, way }, components))}`}
                    >
                      <Face face={faceOf({ card, way }, components)} />
                      {way}
                    </Piece>
                  ))}
            </Group>
          );
        })}
        {!choice && (
          <small class="key">
            Track that is joined to a city glows. The small picture on a card is its other side.
          </small>
        )}
      </div>
    </>
  );
}

function Face({ face }: { face?: OverlandRouteFace }) {
  return (
    <svg viewBox={`${-WIDTH / 2} ${-HEIGHT / 2} ${WIDTH} ${HEIGHT}`} aria-hidden="true">
      <Card face={face} />
    </svg>
  );
}

/** The orders. Each is a strip, with every part under its village, ticked if the viewer has met it. */

import { Piece } from "../../board/controls";
import { Glyph } from "../../Glyph";
import { capitalised } from "../../words";
import { Produce } from "./art";
import type { Scene } from "./scene";
import { orderInWords } from "./wording";

export function Orders({ scene }: { scene: Scene }) {
  const { state, me } = scene;
  const orders = [
    ...state.faceUpOrders.map((number) => ({
      number: number || state.drawnOrder,
      kind: number ? "public" : "drawn",
    })),
    { number: me?.startingOrder ?? 0, kind: "starting" },
    ...(me?.privateOrders ?? []).map((number) => ({ number, kind: "private" })),
  ];
  return (
    <div class="orders">
      {orders.map((order, place) => (
        <Order key={place} scene={scene} {...order} />
      ))}
    </div>
  );
}

function Order({ scene, number, kind }: { scene: Scene; number: number; kind: string }) {
  const { board, components, state, me } = scene;
  const order = components.orders.find((card) => card.number === number);
  if (!order) return kind === "starting" ? null : <span class="order gap" />;
  const isSecret = kind === "starting" || kind === "private";
  const isMarked = kind === "drawn" || board.preview?.move === `claim ${number}`;
  const isMet = (village: string, produce: string) =>
    me?.rows.find((row) => row.village === village)?.cubes.includes(produce);
  const met = order.parts.filter(({ village, produce }) => isMet(village, produce)).length;
  return (
    <Piece
      class={`order ${isSecret ? "secret" : ""} ${isMarked ? "marked" : ""}`}
      label={`${capitalised(kind)} order, ${order.lire} lire: ${orderInWords(order)}${me ? `. ${met} met` : ""}`}
    >
      <b>
        {order.lire}
        <span class="roomy"> lire</span>
      </b>
      {state.villages.toReversed().map(({ name }) => (
        <span key={name} class="parts">
          {order.parts
            .filter(({ village }) => village === name)
            .map(({ produce }) => (
              <span key={produce} class={isMet(name, produce) ? "part met" : "part"}>
                <Produce name={produce} />
              </span>
            ))}
        </span>
      ))}
      {isSecret && (
        <span class="kind">
          <span class="roomy">{kind}</span>
          <Glyph name="lock" />
        </span>
      )}
    </Piece>
  );
}

/** The order cards, with a tick by each part that the viewer has sold. */

import { Group, MoveButton, Piece, playing } from "../../board/controls";
import { capitalised } from "../../words";
import { Produce } from "./art";
import type { Scene } from "./scene";

export function Orders({ scene }: { scene: Scene }) {
  const { state, me } = scene;
  const secret = me ? [me.startingOrder, ...me.privateOrders].filter(Boolean) : [];
  const cards = (numbers: number[]) =>
    numbers.map((number) => <Order key={number} scene={scene} number={number} />);
  return (
    <div class="tray orders">
      <Group caption="Public orders">{cards(state.faceUpOrders.filter(Boolean))}</Group>
      {secret.length > 0 && <Group caption="Your secret orders">{cards(secret)}</Group>}
    </div>
  );
}

export function DrawnOrder({ scene }: { scene: Scene }) {
  return (
    <div class="tray">
      <Group caption="You drew this order">
        <Order scene={scene} number={scene.state.drawnOrder} />
      </Group>
      <MoveButton board={scene.board} move="keep" label="Keep it secret" />
      <MoveButton board={scene.board} move="show" label="Lay it face up" />
    </div>
  );
}

function Order({ scene: { board, components, me }, number }: { scene: Scene; number: number }) {
  const order = components.orders.find((card) => card.number === number);
  if (!order) return null;
  const parts = order.parts
    .map(({ village, produce }) => ({
      village: capitalised(village),
      produce,
      isSold: me?.rows.find((row) => row.village === village)?.cubes.includes(produce),
    }))
    .reverse();
  const said = parts.map(
    (part) => `${part.produce} in ${part.village}${part.isSold ? " (sold)" : ""}`,
  );
  return (
    <Piece
      class="card order"
      label={`Order ${number}: ${order.lire} lire for ${said.join(", ")}`}
      {...playing(board, `claim ${number}`)}
    >
      <span class="reward">
        <b>{order.lire} lire</b> <small>#{number}</small>
      </span>
      <span class="parts">
        {parts.map(({ village, produce, isSold }) => (
          <span key={village} class={isSold ? "part met" : "part"}>
            <Produce name={produce} />
            {village.slice(0, 3)}
          </span>
        ))}
      </span>
    </Piece>
  );
}

/** Who plays each seat, whose view is shown, and a new match. */

import { Button } from "../Button";
import { Name, SeatBadge, seatName } from "../board/seats";
import { capitalised, range } from "../words";
import type { Send, Shown, Viewpoint } from "./useWorkbench";

interface ControlsProps {
  shown: Shown;
  send: Send;
  viewpoint: Viewpoint;
  look(viewpoint: Viewpoint): void;
}

export function Controls({ shown: { game, view }, send, viewpoint, look }: ControlsProps) {
  const seats = range(view.seats.length);
  const restart = (changes: object) =>
    send("restart", { players: seats.length, options: view.options, ...changes });
  const toggle = (seat: number) =>
    send("hand over", { seats: seats.filter((n) => Boolean(view.seats[n]?.ai) !== (n === seat)) });
  return (
    <section class="paper controls" aria-label="Controls">
      {seats.map((seat) => (
        <div key={seat} class="row">
          <SeatBadge game={game.name} seat={seat} />
          <Name view={view} seat={seat} />
          <b>{view.scores[seat]}</b>
          <label class="tick">
            <input
              type="checkbox"
              aria-label={`The AI plays ${seatName(view, seat)}`}
              checked={Boolean(view.seats[seat]?.ai)}
              onChange={() => toggle(seat)}
            />
            AI
          </label>
        </div>
      ))}
      <div class="row spread">
        <select
          aria-label="Seen by"
          value={viewpoint.seat ?? ""}
          onChange={({ currentTarget: { value } }) =>
            look({ ...viewpoint, seat: value ? Number(value) : undefined })
          }
        >
          <option value="">Follow the turn</option>
          {seats.map((seat) => (
            <option key={seat} value={seat}>
              As {seatName(view, seat)}
            </option>
          ))}
        </select>
        <label class="tick">
          <input
            type="checkbox"
            checked={viewpoint.showsAll}
            onChange={() => look({ ...viewpoint, showsAll: !viewpoint.showsAll })}
          />
          Every card
        </label>
      </div>
      {game.options.map(({ name, choices }) => (
        <select
          key={name}
          aria-label={name}
          value={view.options[name]}
          onChange={(event) =>
            restart({ options: { ...view.options, [name]: event.currentTarget.value } })
          }
        >
          {choices.map((choice) => (
            <option key={choice} value={choice}>
              {capitalised(name)}: {choice}
            </option>
          ))}
        </select>
      ))}
      <div class="row spread">
        <select
          aria-label="Players"
          value={seats.length}
          onChange={(event) => restart({ players: Number(event.currentTarget.value) })}
        >
          {range(game.maxPlayers + 1)
            .slice(game.minPlayers)
            .map((count) => (
              <option key={count} value={count}>
                {count} players
              </option>
            ))}
        </select>
        <Button onClick={() => restart({})}>New deal</Button>
      </div>
    </section>
  );
}

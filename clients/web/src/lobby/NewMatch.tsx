import { useState } from "preact/hooks";
import type { GameInfo } from "turnfold-client";
import { reasonOf } from "../advice";
import { SeatBadge } from "../board/seats";
import { myName, NameField } from "../NameField";
import { Problem } from "../Page";
import { matchLink } from "../routes";
import { asToken, recall, remember, saveMatch } from "../saved";
import { client } from "../service";
import { useAction } from "../useAction";
import { capitalised, range, spaced } from "../words";

const PLAYERS = {
  me: "You",
  open: "A friend, by link",
  easy: "Easy AI",
  medium: "Medium AI",
  hard: "Hard AI",
};
const CLOCKS = {
  0: "No limit",
  30: "30 seconds",
  60: "1 minute",
  300: "5 minutes",
  86400: "1 day",
};

export function NewMatch({ game }: { game: GameInfo }) {
  const [seats, setSeats] = useState<string[]>(
    range(game.minPlayers).map((n) => (n ? "medium" : "me")),
  );
  const [options, setOptions] = useState<Record<string, string>>({});
  const [turnS, setTurnS] = useState(0);
  const [needsKey, setNeedsKey] = useState(false);
  const action = useAction();

  function seat(place: number, player: string) {
    // A browser holds one seat, so taking another swaps the two.
    const displaced = (other: string) => (other === "me" && player === "me" ? seats[place] : other);
    setSeats(seats.map((other, n) => (n === place ? player : (displaced(other) ?? other))));
  }

  async function create(form: FormData) {
    const apiKey = String(form.get("key") ?? asToken(recall("apiKey")) ?? "");
    const asked = seats.map((player) => (player === "me" ? "open" : player));
    const created = await client
      .createMatch(game.name, asked, {
        options,
        componentSet: String(form.get("components") ?? ""),
        private: form.has("private"),
        hints: form.has("hints"),
        clock: turnS ? { turnS, handToAi: form.get("late") === "ai" } : undefined,
        apiKey,
      })
      .catch((failure) => {
        if (!["TOKEN_REQUIRED", "WRONG_TOKEN"].includes(reasonOf(failure) ?? "")) throw failure;
        setNeedsKey(true);
        const cause = apiKey ? "that is not this server's key" : "this server needs its API key";
        throw new Error(`${cause}. Ask whoever runs it`);
      });
    remember("apiKey", apiKey);
    const { matchId } = created.view;
    const { invitation, creatorToken } = created;
    saveMatch(matchId, { invitation, creatorToken });
    if (seats.includes("me")) {
      const seating = { name: myName(), seat: seats.indexOf("me"), token: invitation };
      saveMatch(matchId, { seatToken: (await client.joinMatch(matchId, seating)).seatToken });
    }
    location.hash = matchLink(matchId);
  }

  return (
    <form
      class="new-match"
      onSubmit={(event) => {
        event.preventDefault();
        const form = new FormData(event.currentTarget);
        action.run(() => create(form));
      }}
    >
      <NameField />
      <fieldset>
        <legend>Players, in order of play</legend>
        {seats.map((player, place) => (
          <div key={place} class="row">
            <SeatBadge game={game.name} seat={place} />
            <select
              aria-label={`Seat ${place + 1}`}
              value={player}
              onChange={(event) => seat(place, event.currentTarget.value)}
            >
              <Choices labels={PLAYERS} />
            </select>
            {seats.length > game.minPlayers && (
              <button
                type="button"
                class="button"
                aria-label={`Remove seat ${place + 1}`}
                onClick={() => setSeats(seats.filter((_, n) => n !== place))}
              >
                Remove
              </button>
            )}
          </div>
        ))}
        {seats.length < game.maxPlayers && (
          <button type="button" class="link" onClick={() => setSeats([...seats, "medium"])}>
            + Add a player
          </button>
        )}
      </fieldset>
      <div class="settings">
        <label class="field">
          Time for a turn
          <select value={turnS} onChange={(event) => setTurnS(Number(event.currentTarget.value))}>
            <Choices labels={CLOCKS} />
          </select>
        </label>
        {turnS > 0 && (
          <label class="field">
            When time runs out
            <select name="late">
              <Choices labels={{ forfeit: "The player forfeits", ai: "The AI takes over" }} />
            </select>
          </label>
        )}
        {game.componentSets.length > 1 && (
          <label class="field">
            Components
            <select name="components">
              {game.componentSets.map((name) => (
                <option key={name} value={name}>
                  {name === "built-in" ? "Original" : capitalised(spaced(name))}
                </option>
              ))}
            </select>
          </label>
        )}
        {game.options.map((option) => (
          <label key={option.name} class="field" title={option.description}>
            {capitalised(spaced(option.name))}
            <select
              value={options[option.name] ?? option.defaultChoice}
              onChange={(event) =>
                setOptions({ ...options, [option.name]: event.currentTarget.value })
              }
            >
              {option.choices.map((choice) => (
                <option key={choice} value={choice}>
                  {choice}
                </option>
              ))}
            </select>
          </label>
        ))}
      </div>
      <label class="tick">
        <input type="checkbox" name="hints" defaultChecked /> Allow hints from the AI
      </label>
      <label class="tick">
        <input type="checkbox" name="private" /> Private: only those with the link may join or watch
      </label>
      {needsKey && (
        <label class="field">
          API key
          <input type="password" name="key" autocomplete="off" required />
        </label>
      )}
      <Problem text={action.problem} />
      <button type="submit" autofocus class="button primary large" disabled={action.isBusy}>
        {seats.includes("open") ? "Create and invite" : seats.includes("me") ? "Start" : "Watch"}
      </button>
    </form>
  );
}

function Choices({ labels }: { labels: Record<string, string> }) {
  return Object.entries(labels).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

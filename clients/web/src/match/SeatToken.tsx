import { isRejected } from "../advice";
import { Problem } from "../Page";
import { impatientClient } from "../service";
import { useAction } from "../useAction";
import type { Match } from "./match";

/** The way back to a lost seat. The token is typed, and not linked, so no history holds it. */
export function SeatToken(props: { matchId: string; save: Match["save"] }) {
  const action = useAction();

  async function sit(token: string, signal: AbortSignal) {
    const { view } = await impatientClient.getMatch(props.matchId, { token }).catch((failure) => {
      if (!isRejected(failure) && !(failure instanceof TypeError)) throw failure;
      return { view: undefined };
    });
    if (view?.mySeat === undefined) throw new Error("that is not a seat's token for this match");
    if (!signal.aborted) props.save({ seatToken: token });
  }

  return (
    <form
      class="seat-token"
      onSubmit={(event) => {
        event.preventDefault();
        const token = String(new FormData(event.currentTarget).get("token")).trim();
        action.run((signal) => sit(token, signal));
      }}
    >
      <p>If you have lost your seat, whoever runs this server can reissue its token.</p>
      <div class="row bottom">
        <label class="field">
          Seat token
          <input type="password" name="token" autocomplete="off" required />
        </label>
        <button type="submit" class="button" disabled={action.isBusy}>
          Return to my seat
        </button>
      </div>
      <Problem text={action.problem} />
    </form>
  );
}

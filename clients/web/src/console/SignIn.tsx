import { useState } from "preact/hooks";
import { isRejected } from "../advice";
import { Problem } from "../Page";
import { impatientClient } from "../service";
import { useAction } from "../useAction";
import type { Staff } from "./staff";

export type Session = Omit<Staff, "find">;

export function SignIn({ onDone }: { onDone(session: Session): void }) {
  const [typed, setTyped] = useState("");
  const action = useAction();
  async function signIn() {
    const token = typed.trim();
    const { role } = await impatientClient.getStatus(token).catch((failure) => {
      throw isRejected(failure) ? new Error("that is not the support or operator token") : failure;
    });
    onDone({ token, isOperator: role === "operator", games: await impatientClient.listGames() });
  }
  return (
    <main>
      <form
        class="paper sheet"
        onSubmit={(event) => {
          event.preventDefault();
          action.run(signIn);
        }}
      >
        <h1>Turnfold console</h1>
        <label class="field">
          The support token, or the operator's
          <input
            type="password"
            autocomplete="current-password"
            required
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        </label>
        <Problem text={action.problem} />
        <button type="submit" class="button primary" disabled={action.isBusy}>
          Sign in
        </button>
        <small>
          A service on a data folder has them in the files support-token and operator-token there.
          This page stores neither, so reloading it signs you out.
        </small>
      </form>
    </main>
  );
}

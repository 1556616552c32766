/** The console, for the operator and support. It never loads a plug-in's own board. */

import "../theme.css";
import "../match/match.css";
import "./console.css";
import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button } from "../Button";
import { connection } from "../service";
import { useSignal } from "../signal";
import { Acts } from "./Acts";
import { MatchFile } from "./MatchFile";
import { Overview } from "./Overview";
import { Results } from "./Results";
import { type Session, SignIn } from "./SignIn";
import { SignedIn } from "./staff";

const MAX_SEARCH_LENGTH = 321;

function useHash(): string {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return hash;
}

function Console({ session }: { session: Session }) {
  const [, page = "", matchId = ""] = useHash().split("/");
  const isConnected = useSignal(connection);
  const [typed, setTyped] = useState("");
  // A player's ID must not get into the browser's history, so the search is not in the address.
  const [search, setSearch] = useState({ text: "", count: 0 });
  function find(text: string) {
    setTyped(text);
    setSearch({ text: text.trim(), count: search.count + 1 });
    location.hash = "#/matches";
  }
  const link = (name: string, label: string) => (
    <a class="button quiet" href={`#/${name}`} aria-current={name === page && "page"}>
      {label}
    </a>
  );
  return (
    <SignedIn.Provider value={{ ...session, find }}>
      <header class="row">
        <span class="brand">
          <img src="icon.svg" alt="" width="28" height="28" /> Console
        </span>
        <nav>
          {link("", "Health")}
          {link("matches", "Matches")}
          {link("acts", "Log of acts")}
        </nav>
        <form
          class="row"
          onSubmit={(event) => {
            event.preventDefault();
            find(typed);
          }}
        >
          <input
            type="text"
            aria-label="A player's ID, a label or a match's ID"
            placeholder="A player's ID, a label or a match's ID"
            maxLength={MAX_SEARCH_LENGTH}
            autocomplete="off"
            spellcheck={false}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
          <button type="submit" class="button primary">
            Find
          </button>
        </form>
        <small>{session.isOperator ? "Operator" : "Support"}</small>
        <Button kind="quiet" onClick={() => location.reload()}>
          Sign out
        </Button>
      </header>
      {!isConnected && (
        <p class="offline" role="alert">
          Reconnecting…
        </p>
      )}
      <main>
        {page === "match" ? (
          <MatchFile key={matchId} matchId={matchId} />
        ) : page === "matches" ? (
          <Results key={search.count} text={search.text} />
        ) : page === "acts" ? (
          <Acts />
        ) : (
          <Overview />
        )}
      </main>
    </SignedIn.Provider>
  );
}

function App() {
  const [session, setSession] = useState<Session>();
  return (
    <div class="console">
      {session ? <Console session={session} /> : <SignIn onDone={setSession} />}
    </div>
  );
}

render(<App />, document.body.appendChild(document.createElement("div")));

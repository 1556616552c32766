import { useRef, useState } from "preact/hooks";
import { matchLink } from "../routes";
import type { Match } from "./match";

/** The link never holds a seat's token. */
export function ShareLink({ match, label }: { match: Match; label: string }) {
  const link = new URL(matchLink(match.view.matchId, match.saved.invitation), location.href).href;
  const input = useRef<HTMLInputElement>(null);
  const [isCopied, setIsCopied] = useState(false);
  async function copy() {
    input.current?.select();
    try {
      await navigator.clipboard.writeText(link);
      setIsCopied(true);
    } catch {
      // A page served over plain HTTP to another machine has no navigator.clipboard.
      setIsCopied(document.execCommand("copy"));
    }
  }
  return (
    <div class="row bottom">
      <label class="field">
        {label}
        <input ref={input} type="text" readOnly value={link} />
      </label>
      <button type="button" class="button primary" onClick={copy}>
        {isCopied ? "Copied" : "Copy"}
      </button>
    </div>
  );
}

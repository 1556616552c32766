/** The frame of every page, and the few things that all pages show. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { advice } from "./advice";
import { Button } from "./Button";
import { notify } from "./player/notifications";
import { LOBBY } from "./routes";
import { connection } from "./service";
import { useSignal } from "./signal";

interface PageProps {
  heading?: string;
  /** In how many of the page's matches it is the player's turn. */
  turns?: number;
  /** Goes between the heading and the menu. */
  status?: ComponentChildren;
  menu?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ heading, turns = 0, status, menu, children }: PageProps) {
  const isConnected = useSignal(connection);
  const turnsBefore = useRef(turns);
  useLayoutEffect(() => {
    const alert = turns > 1 ? `Your turn in ${turns} matches` : turns > 0 && "Your turn";
    document.title = [alert, heading, "Turnfold"].filter(Boolean).join(" · ");
    if (alert && turns > turnsBefore.current) notify(alert, heading ?? "Turnfold");
    turnsBefore.current = turns;
  }, [turns, heading]);
  return (
    <div class="page">
      <header class={heading ? "masthead titled" : "masthead"}>
        <a class="brand" href={LOBBY} aria-label="Turnfold's lobby">
          <img src="icon.svg" alt="" width="28" height="28" />
          <span>Turnfold</span>
        </a>
        {heading && <h1>{heading}</h1>}
        {status}
        {menu && <nav>{menu}</nav>}
      </header>
      {!isConnected && (
        <p class="offline" role="alert">
          Reconnecting… Your match is safe, and will resume by itself.
        </p>
      )}
      {children}
    </div>
  );
}

export function Problem({ text }: { text: string }) {
  return text ? (
    <p class="problem" role="alert">
      {text}
    </p>
  ) : null;
}

/** A page that is one card. */
export function Sheet({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <Page>
      <main class="paper sheet">
        <h1>{title}</h1>
        {children}
      </main>
    </Page>
  );
}

interface DeadEndProps {
  failure: unknown;
  /** Goes below the buttons. */
  remedy?: ComponentChildren;
  children?: ComponentChildren;
}

export function DeadEnd({ failure, remedy, children }: DeadEndProps) {
  return (
    <Sheet title="This table cannot be shown">
      <Problem text={advice(failure)} />
      <div class="row">
        {children}
        <a class="button primary" href={LOBBY}>
          Go to the lobby
        </a>
        <Button onClick={() => location.reload()}>Try again</Button>
      </div>
      {remedy}
    </Sheet>
  );
}

interface DialogProps {
  title: string;
  class?: string;
  onClose(): void;
  children: ComponentChildren;
}

export function Dialog({ title, class: own = "paper", onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class={own} aria-label={title} onClose={onClose}>
      <div class="row spread">
        <h2>{title}</h2>
        <Button onClick={() => dialog.current?.close()}>Close</Button>
      </div>
      {children}
    </dialog>
  );
}

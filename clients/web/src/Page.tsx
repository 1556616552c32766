/** The frame of every page, and the few things that all pages show. */

import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { advice } from "./advice";
import { LOBBY } from "./routes";
import { useIsConnected } from "./service";

interface PageProps {
  heading?: string;
  /** Goes first in the tab's title. */
  alert?: string;
  menu?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ heading, alert, menu, children }: PageProps) {
  const isConnected = useIsConnected();
  useEffect(() => {
    document.title = [alert, heading, "Turnfold"].filter(Boolean).join(" · ");
  }, [alert, heading]);
  return (
    <>
      <header class={heading ? "masthead titled" : "masthead"}>
        <a class="brand" href={LOBBY} aria-label="Turnfold's lobby">
          <img src="icon.svg" alt="" width="28" height="28" />
          <span>Turnfold</span>
        </a>
        {heading && <h1>{heading}</h1>}
        <nav>{menu}</nav>
      </header>
      {!isConnected && (
        <p class="offline" role="alert">
          Reconnecting… Your match is safe, and will resume by itself.
        </p>
      )}
      {children}
    </>
  );
}

export function Problem({ text }: { text: string }) {
  return text ? (
    <p class="problem" role="alert">
      {text}
    </p>
  ) : null;
}

interface DeadEndProps {
  failure: unknown;
  /** Goes below the buttons. */
  remedy?: ComponentChildren;
  children?: ComponentChildren;
}

export function DeadEnd({ failure, remedy, children }: DeadEndProps) {
  return (
    <Page>
      <main class="paper sheet">
        <h2>This table cannot be shown</h2>
        <Problem text={advice(failure)} />
        <div class="row">
          {children}
          <a class="button primary" href={LOBBY}>
            Go to the lobby
          </a>
          <button type="button" class="button" onClick={() => location.reload()}>
            Try again
          </button>
        </div>
        {remedy}
      </main>
    </Page>
  );
}

export function Dialog(props: { title: string; onClose(): void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="paper" aria-label={props.title} onClose={props.onClose}>
      <div class="row spread">
        <h2>{props.title}</h2>
        <button type="button" class="button" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </div>
      {props.children}
    </dialog>
  );
}

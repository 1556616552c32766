/** A button for one of the operator's acts, which asks for a name and a reason before it acts. */

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Token } from "turnfold-client";
import { Button } from "../Button";
import { Dialog, Problem } from "../Page";
import { untilWithdrawn } from "../service";
import { useAction } from "../useAction";
import { trouble } from "./parts";
import { useStaff } from "./staff";

const [MAX_NAME_LENGTH, MAX_REASON_LENGTH] = [40, 200];

let lastName = "";

interface ConfirmedProps {
  /** These are the words on the first button, and then on the one that acts. */
  label: string;
  verb: string;
  title: string;
  /** It says what will happen, and has any further fields. */
  children: ComponentChildren;
  isIncomplete?: boolean;
  /** What it gives is shown afterwards. */
  act(token: Token, note: { name: string; reason: string }): Promise<ComponentChildren>;
  /** It is called when the dialog closes after an act. */
  onDone?(): void;
}

export function Confirmed(props: ConfirmedProps) {
  const [isOpen, setIsOpen] = useState(false);
  const [outcome, setOutcome] = useState<ComponentChildren>();
  function close() {
    if (outcome) props.onDone?.();
    setIsOpen(false);
    setOutcome(undefined);
  }
  return (
    <>
      <Button onClick={() => setIsOpen(true)}>{props.label}</Button>
      {isOpen && (
        <Dialog title={props.title} onClose={close}>
          {outcome ? <div role="status">{outcome}</div> : <Form {...props} onActed={setOutcome} />}
        </Dialog>
      )}
    </>
  );
}

function Form(props: ConfirmedProps & { onActed(outcome: ComponentChildren): void }) {
  const { token } = useStaff();
  const [note, setNote] = useState({ name: lastName, reason: "" });
  const action = useAction(trouble);
  const field = (key: keyof typeof note, label: string, maxLength: number) => (
    <label class="field">
      {label}
      <input
        type="text"
        autocomplete="off"
        maxLength={maxLength}
        value={note[key]}
        onInput={(event) => setNote({ ...note, [key]: event.currentTarget.value })}
      />
    </label>
  );
  async function act(signal: AbortSignal) {
    lastName = note.name;
    props.onActed(await props.act(untilWithdrawn(token, signal), note));
  }
  const isReady = note.name.trim() && note.reason.trim() && !props.isIncomplete;
  return (
    <>
      {props.children}
      {field("name", "Your name", MAX_NAME_LENGTH)}
      {field("reason", "The reason", MAX_REASON_LENGTH)}
      <small>Both go into the log of acts, and stay there. Put no player's data in them.</small>
      <Problem text={action.problem} />
      <Button kind="danger" disabled={!isReady || action.isBusy} onClick={() => action.run(act)}>
        {props.verb}
      </Button>
    </>
  );
}

/** The player's name, their other devices, and notifications. */

import { useState } from "preact/hooks";
import { Button } from "../Button";
import { CopyField } from "../CopyField";
import { Dialog, Problem } from "../Page";
import { QrCode } from "../QrCode";
import { absolute, deviceLink } from "../routes";
import { useSignal } from "../signal";
import { useAction } from "../useAction";
import { forgetFormerPlayer, formerPlayers, type NamedPlayer } from "./formerPlayers";
import { myName, NameField } from "./NameField";
import { setNotifications, wantsNotifications } from "./notifications";
import { type Player, session, signOutOthers, switchTo } from "./session";

export function Account({ onClose }: { onClose(): void }) {
  const { player } = useSignal(session);
  const action = useAction();
  return (
    <Dialog title="You" onClose={onClose}>
      <NameField key={player?.id} />
      <label class="tick">
        <input
          type="checkbox"
          checked={action.isBusy ? undefined : wantsNotifications()}
          onChange={({ currentTarget: { checked } }) => action.run(() => setNotifications(checked))}
        />
        Notify me of my turn, while this page is open
      </label>
      <Problem text={action.problem} />
      {player ? (
        <Devices player={player} />
      ) : (
        <p>This server takes no guests, so your seats stay in this browser.</p>
      )}
    </Dialog>
  );
}

function Devices({ player }: { player: Player }) {
  const [step, setStep] = useState<"" | "linking" | "asking" | "signed out">("");
  const action = useAction();
  const link = absolute(deviceLink(player.token, myName()));
  const formers = formerPlayers().filter(({ id }) => id !== player.id);
  const signOut = () => action.run(() => signOutOthers().then(() => setStep("signed out")));
  async function switchBack(former: NamedPlayer, signal: AbortSignal) {
    if (await switchTo(former, signal)) return;
    forgetFormerPlayer(former);
    throw new Error("that player has signed this device out. Get a new link on their other device");
  }
  return (
    <>
      <h3>Other devices</h3>
      <p>
        You play as a guest, with no account. A link brings your matches to another device. Keep it
        secret: whoever has it can see your cards and move for you.
      </p>
      <div class="row wrap">
        <Button onClick={() => setStep(step === "linking" ? "" : "linking")}>
          {step === "linking" ? "Hide the link" : "Show the link"}
        </Button>
        <Button onClick={() => setStep("asking")}>Sign out other devices</Button>
        {formers.map((former) => (
          <Button
            key={former.id}
            onClick={() => action.run((signal) => switchBack(former, signal))}
          >
            <span>
              Switch back to <bdi class="name">{former.name || `guest ${former.id.slice(-4)}`}</bdi>
            </span>
          </Button>
        ))}
      </div>
      {step === "linking" && (
        <>
          <QrCode link={link} />
          <CopyField label="Your secret link" text={link} />
        </>
      )}
      {step === "asking" && (
        <>
          <p>Every other device loses your matches, and every link so far stops working.</p>
          <Button kind="danger" onClick={signOut}>
            Yes, sign them out
          </Button>
        </>
      )}
      {step === "signed out" && <p role="status">Done. Only this device is signed in.</p>}
      <Problem text={action.problem} />
    </>
  );
}

/** The pages on which a device becomes a player, or finds that it no longer is one. */

import { useEffect, useState } from "preact/hooks";
import { Button } from "../Button";
import { Problem, Sheet } from "../Page";
import { LOBBY } from "../routes";
import { useAction } from "../useAction";
import { playerOf } from "./guest";
import { hasMatches, signInAfresh, storedPlayer, switchTo } from "./session";

/** It asks first, or anybody could send a link that has one play under their eyes. */
export function Arrival({ token, name }: { token: string; name: string }) {
  const action = useAction();
  const [displaces, setDisplaces] = useState(false);
  const player = playerOf(token);
  useEffect(() => {
    const last = storedPlayer();
    if (last && last.id !== player?.id) hasMatches(last).then((has) => setDisplaces(has === true));
  }, []);

  async function arrive(signal: AbortSignal) {
    if (!player || !(await switchTo({ ...player, name: name.slice(0, 40) }, signal))) {
      throw new Error(
        "this link is cut short, or no longer works. Get a new one on your other device",
      );
    }
    location.replace(LOBBY);
  }

  return (
    <Sheet title="Bring your matches to this device?">
      <p>
        Go on only if this link comes from a device of your own. Whoever made it can see your cards
        and move for you.
      </p>
      <Problem text={action.problem} />
      <div class="row">
        <Button kind="primary" onClick={() => action.run(arrive)}>
          <span>
            Continue
            {name && (
              <>
                {" "}
                as <bdi>{name.slice(0, 40)}</bdi>
              </>
            )}
          </span>
        </Button>
        <a class="button" href={LOBBY}>
          No, go to the lobby
        </a>
      </div>
      {/* It comes late, so it stands where it moves no button from under a finger. */}
      {displaces && (
        <p>This device has matches of another player. You can switch back to them under “You”.</p>
      )}
    </Sheet>
  );
}

export function SignedOut() {
  const action = useAction();
  return (
    <Sheet title="This device is signed out">
      <p>
        Your matches are safe. To play them here again, open “You” on the device that signed this
        one out, and follow its link.
      </p>
      <Problem text={action.problem} />
      <Button kind="primary" onClick={() => action.run(signInAfresh)}>
        Play as a new guest
      </Button>
    </Sheet>
  );
}

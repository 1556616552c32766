/** Notifications of the player's turn. Phones show only those of a service worker. */

import { recall, remember } from "../saved";

const IS_POSSIBLE = "Notification" in window && "serviceWorker" in navigator;

export function wantsNotifications(): boolean {
  return IS_POSSIBLE && recall("notify") === "on" && Notification.permission === "granted";
}

export async function setNotifications(areWanted: boolean): Promise<void> {
  if (areWanted) {
    if (!IS_POSSIBLE) {
      throw new Error(
        isSecureContext
          ? "this browser has no notifications. The tab's title still shows your turn"
          : "browsers notify only over HTTPS. The tab's title still shows your turn",
      );
    }
    if ((await Notification.requestPermission()) !== "granted") {
      throw new Error("this browser blocks the page's notifications. Allow them in its settings");
    }
    await navigator.serviceWorker.register("notifier.js");
  }
  remember("notify", areWanted ? "on" : "");
}

/** It does nothing while the player is looking at the page. */
export async function notify(title: string, body: string): Promise<void> {
  if (!wantsNotifications() || (!document.hidden && document.hasFocus())) return;
  const worker = await navigator.serviceWorker.ready;
  // Without renotify, one that replaces another with the same tag makes no sound.
  const options = { body, tag: location.href, icon: "icon.svg", renotify: true };
  await worker.showNotification(title, options);
}

/** Loaded only when a QR code is shown. */

export { encode } from "uqr";

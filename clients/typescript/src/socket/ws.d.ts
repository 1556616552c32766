/** The little that is used of `ws`. Its own types would bring in all of Node's. */
declare module "ws" {
  interface Request {
    on(event: "socket", listener: (socket: { ref(): void; unref(): void }) => void): Request;
    end(): void;
  }

  export default class extends WebSocket {
    constructor(
      url: string,
      options: { perMessageDeflate: boolean; finishRequest(request: Request): void },
    );
    terminate(): void;
  }
}

#nullable enable
using System;
using System.Collections.Generic;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Turnfold
{
    /// <summary>
    /// One socket, from its opening to its close, with its calls and its keepalive. Nothing here
    /// starts a thread or leaves the caller's SynchronizationContext, since WebGL has only the one.
    /// </summary>
    sealed class Link
    {
        const string Subprotocol = "turnfold.json";
        const int PingAtSecond = 4, DeadAtSecond = 10;
        // Far past these limits, the server would close the socket under every other call.
        const int MaxRequestBytes = 65_536, MaxTokenLength = 8_000;

        readonly Uri address;
        readonly ClientOptions options;
        readonly ISocket socket;
        readonly Dictionary<int, Call> calls = new();
        readonly Mailbox<string> unsent = new();
        readonly CancellationTokenSource closing = new();
        Exception? closedBy;
        int lastId, silentSeconds;

        public Link(Uri address, ClientOptions options)
        {
            (this.address, this.options, socket) = (address, options, options.NewSocket());
            _ = CloseOnFailure(ConnectAndSendAsync);
            _ = CloseOnFailure(CountSecondsAsync);
        }

        public bool IsClosed => closedBy != null;

        public Call Open(string method, JObject request, string token)
        {
            var text = request.ToString(Formatting.None);
            if (Encoding.UTF8.GetByteCount(text) > MaxRequestBytes)
            {
                throw new TurnfoldException($"a request is at most {MaxRequestBytes} bytes", StatusCode.InvalidArgument, "MALFORMED_REQUEST");
            }
            if (token.Length > MaxTokenLength)
            {
                throw new TurnfoldException($"a token is at most {MaxTokenLength} characters", StatusCode.Unauthenticated, "WRONG_TOKEN");
            }
            lock (calls)
            {
                if (closedBy != null) throw closedBy;
                var call = calls[++lastId] = new Call(this, lastId);
                Send(new JObject
                {
                    ["callId"] = lastId,
                    ["method"] = $"turnfold.v1.MatchService/{method}",
                    ["token"] = token,
                    ["credit"] = Call.Window,
                    ["request"] = new JRaw(text),
                });
                return call;
            }
        }

        public void Send(JObject frame) => unsent.Put(frame.ToString(Formatting.None));

        public void Cancel(int id)
        {
            lock (calls)
            {
                if (calls.Remove(id)) Send(new JObject { ["callId"] = id, ["cancel"] = true });
            }
        }

        public TurnfoldException Unreachable(string cause) =>
            new($"cannot reach a Turnfold service at {address.Authority}: {cause}", StatusCode.Unavailable, "");

        public void Close(Exception cause)
        {
            lock (calls)
            {
                if (closedBy != null) return;
                closedBy = cause;
                foreach (var call in calls.Values) call.End(cause);
                calls.Clear();
            }
            unsent.Close();
            closing.Cancel();
            socket.Dispose();
        }

        async Task CloseOnFailure(Func<Task> work)
        {
            try
            {
                await work();
            }
            catch (Exception failure)
            {
                Close(Unreachable(failure.GetBaseException().Message));
            }
        }

        async Task ConnectAndSendAsync()
        {
            await socket.ConnectAsync(address, Subprotocol, closing.Token);
            _ = CloseOnFailure(ReceiveAsync);
            while (await unsent.TakeAsync() is { } text) await socket.SendAsync(text, closing.Token);
        }

        async Task ReceiveAsync()
        {
            while (!IsClosed)
            {
                var frame = ProtoJson.Parse(await socket.ReceiveAsync(closing.Token));
                Interlocked.Exchange(ref silentSeconds, 0);
                Deliver(frame);
            }
        }

        void Deliver(JObject frame)
        {
            var id = (int?)frame["callId"] ?? 0;
            lock (calls)
            {
                if (!calls.TryGetValue(id, out var call)) return;
                if (frame["response"] is JObject response) call.Receive(response);
                if (frame["end"] is not JObject end) return;
                var code = (StatusCode)((int?)end["code"] ?? 0);
                call.End(code == StatusCode.Ok ? null : new TurnfoldException((string?)end["message"] ?? "", code, (string?)end["reason"] ?? ""));
                calls.Remove(id);
            }
        }

        /// <summary>It counts waits and not time, so a main loop that stalls is no false alarm.</summary>
        async Task CountSecondsAsync()
        {
            while (!IsClosed)
            {
                await options.Delay(TimeSpan.FromSeconds(1), closing.Token);
                var silent = Interlocked.Increment(ref silentSeconds);
                if (silent == PingAtSecond) Send(new JObject());
                if (silent >= DeadAtSecond) Close(Unreachable("the socket fell silent"));
                lock (calls)
                {
                    foreach (var call in calls.Values) call.CountSecond();
                }
            }
        }
    }
}

#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;

namespace Turnfold
{
    /// <summary>The retry loops of a call and of a stream, over as many sockets as it takes.</summary>
    sealed class Connection : IDisposable
    {
        readonly Uri address;
        readonly ClientOptions options;
        readonly object gate = new();
        Link? link;
        bool hasAnswered, isAway, isDisposed;

        public Connection(string url, ClientOptions options)
        {
            if (!Uri.TryCreate(url.Trim(), UriKind.Absolute, out var given) || given.Scheme is not ("http" or "https" or "ws" or "wss"))
            {
                throw new ArgumentException("expected the service's HTTP address, such as http://127.0.0.1:8080", nameof(url));
            }
            var scheme = given.Scheme is "https" or "wss" ? "wss" : "ws";
            address = new Uri($"{scheme}://{given.Authority}{given.AbsolutePath.TrimEnd('/')}/turnfold.v1.Socket");
            this.options = options;
        }

        public event Action<bool>? Changed;

        public TimeSpan Silence => options.Silence;

        /// <summary>Gives all the responses of one attempt that reached its end.</summary>
        public async Task<List<T>> CallAsync<T>(object request, Token token, CancellationToken cancellation)
        {
            var fields = ProtoJson.Write(request);
            // A request that names the view that it answers is for a match that has been served.
            var attempts = new Attempts(token.CanRefresh, wasServed: fields.ContainsKey("expectedSeq"));
            while (true)
            {
                var sent = await BeginAsync(attempts, token, cancellation);
                try
                {
                    using var call = CurrentLink().Open(MethodFor(request), fields, sent);
                    var responses = new List<T>();
                    while (await call.ReadAsync(Silence, cancellation) is { } response) responses.Add(ProtoJson.Read<T>(response));
                    Succeeded(attempts);
                    return responses;
                }
                catch (TurnfoldException error)
                {
                    if (!await WaitToRetryAsync(attempts, error, cancellation)) throw;
                }
            }
        }

        /// <summary>Sends the request again whenever its stream breaks, so the reader keeps it up to date.</summary>
        public async IAsyncEnumerable<T> FollowAsync<T>(
            object request, Token token, Func<TimeSpan> silence, [EnumeratorCancellation] CancellationToken cancellation)
        {
            var attempts = new Attempts(token.CanRefresh, wasServed: false);
            Call? call = null;
            try
            {
                while (true)
                {
                    var sent = call == null ? await BeginAsync(attempts, token, cancellation) : "";
                    JObject? response;
                    try
                    {
                        call ??= await ReopenAsync(request, sent, silence(), cancellation);
                        response = await call.ReadAsync(silence(), cancellation);
                    }
                    catch (TurnfoldException error)
                    {
                        call?.Dispose();
                        call = null;
                        if (await WaitToRetryAsync(attempts, error, cancellation)) continue;
                        throw;
                    }
                    Succeeded(attempts);
                    if (response == null) yield break;
                    yield return ProtoJson.Read<T>(response);
                }
            }
            finally
            {
                call?.Dispose();
            }
        }

        public void Dispose()
        {
            lock (gate) isDisposed = true;
            link?.Close(new ObjectDisposedException(nameof(TurnfoldClient)));
        }

        static string MethodFor(object request)
        {
            var name = request.GetType().Name;
            return name.Substring(0, name.Length - "Request".Length);
        }

        static async Task<string> BeginAsync(Attempts attempts, Token token, CancellationToken cancellation)
        {
            cancellation.ThrowIfCancellationRequested();
            var sent = await token.CurrentAsync(cancellation);
            attempts.Begin(sent);
            return sent;
        }

        /// <summary>A quiet stream sends nothing, so after an outage a plain call shows that it is over.</summary>
        async Task<Call> ReopenAsync(object request, string token, TimeSpan silence, CancellationToken cancellation)
        {
            if (isAway)
            {
                using var probe = CurrentLink().Open("ListKeys", new JObject(), "");
                await probe.ReadAsync(silence, cancellation);
                SetAway(false);
            }
            return CurrentLink().Open(MethodFor(request), ProtoJson.Write(request), token);
        }

        Link CurrentLink()
        {
            lock (gate)
            {
                if (isDisposed) throw new ObjectDisposedException(nameof(TurnfoldClient));
                return link is { IsClosed: false } ? link : link = new Link(address, options);
            }
        }

        void Succeeded(Attempts attempts)
        {
            attempts.Succeeded();
            hasAnswered = true;
            SetAway(false);
        }

        async Task<bool> WaitToRetryAsync(Attempts attempts, TurnfoldException error, CancellationToken cancellation)
        {
            hasAnswered |= error.Reason != "";
            SetAway(error.Code == StatusCode.Unavailable);
            if (attempts.PauseAfter(error, hasAnswered ? options.RetryFor : options.ConnectFor) is not { } pause) return false;
            await options.Delay(pause, cancellation);
            return true;
        }

        void SetAway(bool away)
        {
            lock (gate)
            {
                if (away == isAway) return;
                isAway = away;
            }
            Changed?.Invoke(!away);
        }
    }
}

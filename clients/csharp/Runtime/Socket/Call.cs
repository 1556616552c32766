#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;

namespace Turnfold
{
    /// <summary>One attempt at a call, on one socket. Disposing of it cancels it on the server.</summary>
    sealed class Call : IDisposable
    {
        /// <summary>The most responses of one stream that wait for its reader.</summary>
        public const int Window = 32;

        readonly Link link;
        readonly int id;
        readonly Mailbox<JObject> responses = new();
        int taken;
        volatile int secondsLeft = -1;

        public Call(Link link, int id) => (this.link, this.id) = (link, id);

        /// <summary>Gives the next response, or null after the last.</summary>
        public async Task<JObject?> ReadAsync(TimeSpan silence, CancellationToken cancellation)
        {
            cancellation.ThrowIfCancellationRequested();
            secondsLeft = (int)Math.Min(Math.Ceiling(silence.TotalSeconds), int.MaxValue);
            using var registration = cancellation.Register(() => End(new OperationCanceledException(cancellation)));
            var response = await responses.TakeAsync();
            secondsLeft = -1;
            if (++taken % (Window / 2) == 0) link.Send(new JObject { ["callId"] = id, ["credit"] = Window / 2 });
            return response;
        }

        public void Receive(JObject response) => responses.Put(response);

        public void End(Exception? error) => responses.Close(error);

        /// <summary>Only the time for which the reader waits is counted.</summary>
        public void CountSecond()
        {
            if (secondsLeft >= 0 && --secondsLeft < 0) End(link.Unreachable("the call fell silent"));
        }

        public void Dispose() => link.Cancel(id);
    }
}

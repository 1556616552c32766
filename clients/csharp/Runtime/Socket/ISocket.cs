#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;

namespace Turnfold
{
    /// <summary>One WebSocket connection. Any exception means that it has broken, and Dispose closes it.</summary>
    public interface ISocket : IDisposable
    {
        Task ConnectAsync(Uri address, string subprotocol, CancellationToken cancellation);

        /// <summary>Sends one text message. It is not called again until it has finished.</summary>
        Task SendAsync(string text, CancellationToken cancellation);

        /// <summary>Gives the next whole text message, or throws once the socket has closed.</summary>
        Task<string> ReceiveAsync(CancellationToken cancellation);
    }
}

#nullable enable
using System;
using System.IO;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Turnfold
{
    /// <summary>The socket for every platform but WebGL.</summary>
    public sealed class DotNetSocket : ISocket
    {
        readonly ClientWebSocket socket = new();
        readonly byte[] buffer = new byte[64 * 1024];

        public Task ConnectAsync(Uri address, string subprotocol, CancellationToken cancellation)
        {
            socket.Options.AddSubProtocol(subprotocol);
            if (address.IsLoopback) socket.Options.Proxy = null;
            return socket.ConnectAsync(address, cancellation);
        }

        public Task SendAsync(string text, CancellationToken cancellation) =>
            socket.SendAsync(new ArraySegment<byte>(Encoding.UTF8.GetBytes(text)), WebSocketMessageType.Text, true, cancellation);

        public async Task<string> ReceiveAsync(CancellationToken cancellation)
        {
            using var message = new MemoryStream();
            while (true)
            {
                var part = await socket.ReceiveAsync(new ArraySegment<byte>(buffer), cancellation);
                if (part.MessageType == WebSocketMessageType.Close)
                {
                    throw new IOException($"the socket was closed: {part.CloseStatusDescription}");
                }
                message.Write(buffer, 0, part.Count);
                if (part.EndOfMessage) return Encoding.UTF8.GetString(message.GetBuffer(), 0, (int)message.Length);
            }
        }

        public void Dispose() => socket.Dispose();
    }
}

#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using Turnfold.V1;

namespace Turnfold
{
    /// <summary>
    /// Calls one Turnfold service over one socket. While the service is away, or limits its rate, each
    /// call is retried safely. Once the time for that is spent, and for any other error, it throws
    /// TurnfoldException. Awaits and callbacks return to the caller's SynchronizationContext.
    /// </summary>
    public sealed partial class TurnfoldClient : IDisposable
    {
        readonly Connection connection;
        readonly Receipts receipts;

        public TurnfoldClient(string url = "http://127.0.0.1:8080", ClientOptions? options = null) =>
            (connection, receipts) = (new Connection(url, options ?? new ClientOptions()), new Receipts());

        TurnfoldClient(TurnfoldClient other, Token token) =>
            (connection, receipts, Token) = (other.connection, other.receipts, token);

        /// <summary>Is told false when the service goes out of reach, and true when it is back.</summary>
        public event Action<bool> ConnectionChanged
        {
            add => connection.Changed += value;
            remove => connection.Changed -= value;
        }

        /// <summary>A player's token, or a seat's.</summary>
        public Token Token { get; set; } = "";

        /// <summary>Gives a client for another caller, which shares this one's socket and receipts.</summary>
        public TurnfoldClient WithToken(Token token) => new(this, token);

        /// <summary>Closes the socket. Calls and watches that are open throw ObjectDisposedException.</summary>
        public void Dispose() => connection.Dispose();

        public async Task<List<GameInfo>> ListGamesAsync(CancellationToken cancellation = default) =>
            (await WithToken("").CallAsync<ListGamesResponse>(new ListGamesRequest(), cancellation)).Games;

        /// <summary>The public keys that sign records and receipts, with the current one first.</summary>
        public async Task<List<SigningKey>> ListKeysAsync(CancellationToken cancellation = default) =>
            (await WithToken("").CallAsync<ListKeysResponse>(new ListKeysRequest(), cancellation)).Keys;

        /// <summary>Makes a player with no account. Keep the token, which is the only way to be that player.</summary>
        public Task<CreateGuestResponse> CreateGuestAsync(CancellationToken cancellation = default) =>
            WithToken("").CallAsync<CreateGuestResponse>(new CreateGuestRequest(), cancellation);

        /// <summary>Gives a guest's new token. Every device that has the old one is signed out.</summary>
        public async Task<string> ReplaceGuestTokenAsync(string token, CancellationToken cancellation = default)
        {
            var request = new ReplaceGuestTokenRequest { Token = token, RequestId = Randomness.RequestId() };
            return (await WithToken("").CallAsync<ReplaceGuestTokenResponse>(request, cancellation)).Token;
        }

        /// <summary>Gives one page of the public matches, or of one player's, newest first.</summary>
        public Task<ListMatchesResponse> ListMatchesAsync(ListMatchesRequest filter, CancellationToken cancellation = default) =>
            CallAsync<ListMatchesResponse>(filter, cancellation);

        public Task<GetMatchResponse> GetMatchAsync(GetMatchRequest request, CancellationToken cancellation = default) =>
            CallAsync<GetMatchResponse>(request, cancellation);

        public async Task<MatchView> GetMatchAsync(string matchId, CancellationToken cancellation = default) =>
            (await GetMatchAsync(new GetMatchRequest { MatchId = matchId }, cancellation)).View!;

        /// <summary>Gives the record of a finished match, as JSON Lines.</summary>
        public async Task<string> ExportMatchAsync(string matchId, string invitation = "", CancellationToken cancellation = default)
        {
            var request = new ExportMatchRequest { MatchId = matchId, Invitation = invitation };
            var parts = await connection.CallAsync<ExportMatchResponse>(request, Token, cancellation);
            return string.Concat(parts.ConvertAll(part => part.Text));
        }

        public Task<AuditMatchResponse> AuditMatchAsync(string matchId, string invitation = "", CancellationToken cancellation = default) =>
            CallAsync<AuditMatchResponse>(new AuditMatchRequest { MatchId = matchId, Invitation = invitation }, cancellation);

        /// <summary>Gives the newest that a join, a move or a watch has brought, as `audit --receipt` reads it.</summary>
        public string? LatestReceipt(string matchId) => receipts.AsText(matchId);

        async Task<T> CallAsync<T>(object request, CancellationToken cancellation) =>
            (await connection.CallAsync<T>(request, Token, cancellation))[0];

        /// <summary>The caller's own request stays as it was, so that it can be used for another call.</summary>
        static T Copy<T>(T request) where T : class => ProtoJson.Read<T>(ProtoJson.Write(request));
    }
}

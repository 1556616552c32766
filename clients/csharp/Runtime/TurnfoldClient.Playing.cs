#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;
using Turnfold.V1;

namespace Turnfold
{
    public sealed partial class TurnfoldClient
    {
        /// <summary>Plays a move that was chosen from the view, and gives the view after it.</summary>
        public async Task<MatchView> SubmitMoveAsync(MatchView view, string move, CancellationToken cancellation = default)
        {
            var request = new SubmitMoveRequest
            {
                MatchId = view.MatchId, ExpectedSeq = view.Seq, Move = move, RequestId = Randomness.RequestId(), WithReceipt = true,
            };
            var accepted = await CallAsync<SubmitMoveResponse>(request, cancellation);
            receipts.Keep(accepted.Receipt);
            return accepted.View!;
        }

        /// <summary>Says how a move would turn out, as far as that is certain. It plays nothing.</summary>
        public Task<PreviewMoveResponse> PreviewMoveAsync(MatchView view, string move, CancellationToken cancellation = default) =>
            CallAsync<PreviewMoveResponse>(new PreviewMoveRequest { MatchId = view.MatchId, Seq = view.Seq, Move = move }, cancellation);

        public async Task<MatchView> UndoMoveAsync(MatchView view, CancellationToken cancellation = default)
        {
            var request = new UndoMoveRequest { MatchId = view.MatchId, ExpectedSeq = view.Seq, RequestId = Randomness.RequestId() };
            return (await CallAsync<UndoMoveResponse>(request, cancellation)).View!;
        }

        public async Task<MatchView> ResignMatchAsync(string matchId, CancellationToken cancellation = default) =>
            (await CallAsync<ResignMatchResponse>(new ResignMatchRequest { MatchId = matchId }, cancellation)).View!;

        /// <summary>Offers a draw, a take-back or a pause, if the match allows it.</summary>
        public async Task<MatchView> MakeOfferAsync(string matchId, OfferKind kind, CancellationToken cancellation = default)
        {
            var request = new MakeOfferRequest { MatchId = matchId, Kind = kind, RequestId = Randomness.RequestId() };
            return (await CallAsync<MakeOfferResponse>(request, cancellation)).View!;
        }

        /// <summary>Accepts or refuses the offer that the view shows. Refusing one's own withdraws it.</summary>
        public async Task<MatchView> AnswerOfferAsync(MatchView view, bool accept, CancellationToken cancellation = default)
        {
            var offer = view.Offer ?? throw new ArgumentException("the view shows no offer; answer from one that does", nameof(view));
            var request = new AnswerOfferRequest { MatchId = view.MatchId, Accept = accept, OfferSeq = offer.Seq, RequestId = Randomness.RequestId() };
            return (await CallAsync<AnswerOfferResponse>(request, cancellation)).View!;
        }

        /// <summary>Ends a pause.</summary>
        public async Task<MatchView> ResumeMatchAsync(string matchId, CancellationToken cancellation = default)
        {
            var request = new ResumeMatchRequest { MatchId = matchId, RequestId = Randomness.RequestId() };
            return (await CallAsync<ResumeMatchResponse>(request, cancellation)).View!;
        }

        /// <summary>Takes one's seat back from the AI that took it over after a timeout.</summary>
        public async Task<MatchView> ReclaimSeatAsync(string matchId, CancellationToken cancellation = default)
        {
            var request = new ReclaimSeatRequest { MatchId = matchId, RequestId = Randomness.RequestId() };
            return (await CallAsync<ReclaimSeatResponse>(request, cancellation)).View!;
        }

        /// <summary>Sends a short text to the match's open watches. It is never stored.</summary>
        public Task SendSignalAsync(string matchId, string text, CancellationToken cancellation = default) =>
            CallAsync<SendSignalResponse>(new SendSignalRequest { MatchId = matchId, Text = text }, cancellation);

        /// <summary>Gives the best moves for the seat, which must be to move in a match with hints.</summary>
        public Task<AnalyzeResponse> AnalyzeAsync(string matchId, CancellationToken cancellation = default) =>
            CallAsync<AnalyzeResponse>(new AnalyzeRequest { MatchId = matchId }, cancellation);
    }
}

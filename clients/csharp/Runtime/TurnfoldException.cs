#nullable enable
using System;

namespace Turnfold
{
    /// <summary>A call that the service rejected, or a service that stayed out of reach.</summary>
    public sealed class TurnfoldException : Exception
    {
        public TurnfoldException(string message, StatusCode code, string reason) : base(message) =>
            (Code, Reason) = (code, reason);

        public StatusCode Code { get; }

        /// <summary>Such as "STALE_SEQ", as listed in the protos. It is empty if the service sent no reply.</summary>
        public string Reason { get; }
    }

    /// <summary>gRPC's status codes.</summary>
    public enum StatusCode
    {
        Ok, Cancelled, Unknown, InvalidArgument, DeadlineExceeded, NotFound, AlreadyExists, PermissionDenied,
        ResourceExhausted, FailedPrecondition, Aborted, OutOfRange, Unimplemented, Internal, Unavailable,
        DataLoss, Unauthenticated,
    }
}

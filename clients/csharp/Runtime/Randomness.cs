#nullable enable
using System;
using System.Security.Cryptography;

namespace Turnfold
{
    static class Randomness
    {
        public static byte[] Bytes()
        {
            var bytes = new byte[16];
            using var source = RandomNumberGenerator.Create();
            source.GetBytes(bytes);
            return bytes;
        }

        /// <summary>Whoever repeats a join's ID gets its token, so it must not be guessed.</summary>
        public static string RequestId() => BitConverter.ToString(Bytes()).Replace("-", "");
    }
}

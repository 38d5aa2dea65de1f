// A client for Troupe's renderer protocol, in one file that needs only .NET Standard 2.0.
// In Unity, copy it into Assets, call Poll from Update, and call Dispose from OnDestroy.

using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Troupe
{
    /// <summary>
    /// A link to a bridge, which reconnects until it is disposed of. Use it from one thread: every
    /// event and callback is raised there, inside <see cref="Poll"/>.
    /// </summary>
    public sealed class TroupeClient : IDisposable
    {
        public const string DefaultUrl = "ws://127.0.0.1:7414/ws";

        const int ConnectTimeoutMs = 5000;
        const int RetryMs = 1000;
        // Reading stops here, so a game that is not polling is resynchronised and does not fill memory.
        const int MaxUnpolled = 4096;

        /// <summary>A whole snapshot is in <see cref="Entities"/>. Build the scene again.</summary>
        public event Action SceneReplaced;
        /// <summary>An entity is new, or has changed.</summary>
        public event Action<Json> EntityChanged;
        public event Action<string> EntityRemoved;
        /// <summary>Show this, and then call <see cref="Finish"/> or <see cref="Fail"/>.</summary>
        public event Action<Performance> Started;
        /// <summary>Stop showing this: it was cancelled, or a snapshot came, or the link was lost.</summary>
        public event Action<Performance> Stopped;
        /// <summary>Any other message, such as `welcome`, `warning` or `told`, with its kind.</summary>
        public event Action<string, Json> Received;
        /// <summary>The link was lost or could not be made, for this reason.</summary>
        public event Action<string> Disconnected;

        readonly Uri url;
        readonly string hello;
        readonly CancellationTokenSource disposed = new CancellationTokenSource();
        readonly BlockingCollection<Action> inbox = new BlockingCollection<Action>(MaxUnpolled);
        readonly Dictionary<string, Json> entities = new Dictionary<string, Json>();
        readonly Dictionary<string, Performance> underWay = new Dictionary<string, Performance>();
        readonly Dictionary<int, Action<string>> unanswered = new Dictionary<int, Action<string>>();
        // Each link has its own, so that nothing meant for one is sent on the next.
        Outbox outbox;
        int lastRequest;

        /// <param name="performs">The instructions that you show, or "*". Others come as `text`.</param>
        /// <param name="drives">The characters that wait for you, or "*". With none, you only watch.</param>
        /// <param name="engine">Whether you may change the world.</param>
        public TroupeClient(string url, string name, string[] performs, string[] drives, bool engine = false)
        {
            this.url = new Uri(url);
            hello = Json.Write(Json.Object("hello", Json.Object(
                "protocol", 1, "name", name, "performs", performs, "drives", drives, "engine", engine)));
            Task.Run(() => StayConnected());
        }

        /// <summary>Every place, spot, thing and person, by id.</summary>
        public IReadOnlyDictionary<string, Json> Entities => entities;

        public bool IsConnected => outbox != null;

        /// <summary>Raises the events for whatever has arrived. It never waits.</summary>
        public void Poll()
        {
            for (int left = inbox.Count; left > 0 && !disposed.IsCancellationRequested; left--)
            {
                Action next;
                if (inbox.TryTake(out next)) next();
            }
        }

        /// <summary>
        /// Ends a performance. Call it for every one: the bridge is told only once, and only if it is
        /// still waiting.
        /// </summary>
        public void Finish(Performance performance)
        {
            if (End(performance)) Send("finished", Json.Object("id", performance.Id));
        }

        /// <summary>Ends an attempt that did not get there. Anything else just finishes.</summary>
        public void Fail(Performance performance, string reason)
        {
            if (!performance.IsAttempt) Finish(performance);
            else if (End(performance))
                Send("finished", Json.Object("id", performance.Id, "failed", true, "reason", reason));
        }

        /// <summary>Asks for two more seconds.</summary>
        public void Progress(Performance performance)
        {
            if (IsUnderWay(performance) && performance.IsDriven)
                Send("progress", Json.Object("id", performance.Id));
        }

        /// <summary>
        /// Sends a request, as in <c>Request("pause", Json.Object("paused", true))</c>. The callback gets
        /// null if it was done, or else the reason. If the link is lost first, it may yet have been done.
        /// </summary>
        public void Request(string kind, object body, Action<string> answered = null)
        {
            if (!IsConnected)
            {
                answered?.Invoke("There is no link to the bridge.");
                return;
            }
            unanswered[++lastRequest] = answered;
            Send("request", Json.Object("number", lastRequest, kind, body));
        }

        /// <summary>Sends any other message, such as `sense`. With no link, it is dropped.</summary>
        public void Send(string kind, object body)
        {
            outbox?.Add(Json.Write(Json.Object(kind, body)));
        }

        public void Dispose()
        {
            outbox = null;
            disposed.Cancel();
        }

        bool IsUnderWay(Performance performance)
        {
            // By reference, because one that is sent again after a snapshot has the same id.
            Performance current;
            return underWay.TryGetValue(performance.Id, out current) && current == performance;
        }

        bool End(Performance performance)
        {
            return IsUnderWay(performance) && underWay.Remove(performance.Id) && performance.IsDriven;
        }

        void Handle(string kind, Json body)
        {
            switch (kind)
            {
                case "snapshot":
                    if (body["first"].Flag)
                    {
                        StopAll();
                        entities.Clear();
                    }
                    foreach (var entity in body["entities"].Items) entities[entity["id"].Text] = entity;
                    if (body["last"].Flag) SceneReplaced?.Invoke();
                    break;
                case "update":
                    foreach (var entity in body["entities"].Items)
                    {
                        entities[entity["id"].Text] = entity;
                        EntityChanged?.Invoke(entity);
                    }
                    foreach (var id in body["removed"].Items)
                        if (entities.Remove(id.Text)) EntityRemoved?.Invoke(id.Text);
                    break;
                case "perform":
                    var performance = new Performance(body);
                    underWay[performance.Id] = performance;
                    if (Started == null) Finish(performance);
                    else Started(performance);
                    break;
                case "cancel":
                    Stop(body["id"].Text);
                    break;
                case "answer":
                    Answer((int)body["number"].Number, body["ok"].Flag ? null : body["refusal"].Text);
                    break;
                default:
                    // After a stall, such as a level loading, any report wins the bodies back at once.
                    if (kind == "warning" && body["code"].Text == "timeout") Send("sense", Json.Object());
                    Received?.Invoke(kind, body);
                    break;
            }
        }

        void Stop(string id)
        {
            Performance performance;
            if (!underWay.TryGetValue(id, out performance)) return;
            underWay.Remove(id);
            Stopped?.Invoke(performance);
        }

        void StopAll()
        {
            foreach (var id in underWay.Keys.ToList()) Stop(id);
        }

        void Answer(int number, string refusal)
        {
            Action<string> answered;
            if (!unanswered.TryGetValue(number, out answered)) return;
            unanswered.Remove(number);
            answered?.Invoke(refusal);
        }

        void Lose(string reason)
        {
            outbox = null;
            StopAll();
            foreach (var number in unanswered.Keys.ToList()) Answer(number, "The link was lost.");
            Disconnected?.Invoke(reason);
        }

        // From here on is the background's. It reaches the state above only through the inbox.

        async Task StayConnected()
        {
            while (!disposed.IsCancellationRequested)
            {
                string reason;
                try
                {
                    reason = await Attend();
                }
                catch (Exception error)
                {
                    // Runtimes differ in what a broken socket throws, and the cure is always the same.
                    reason = error.GetBaseException().Message;
                }
                if (disposed.IsCancellationRequested) return;
                inbox.Add(() => Lose(reason), disposed.Token);
                await Task.Delay(RetryMs, disposed.Token);
            }
        }

        async Task<string> Attend()
        {
            using (var socket = new ClientWebSocket())
            using (var link = CancellationTokenSource.CreateLinkedTokenSource(disposed.Token))
            {
                link.CancelAfter(ConnectTimeoutMs);
                await socket.ConnectAsync(url, link.Token);
                link.CancelAfter(Timeout.Infinite);

                var fresh = new Outbox();
                fresh.Add(hello);
                inbox.Add(() => outbox = fresh, link.Token);
                var ended = await Task.WhenAny(fresh.Drain(socket, link.Token), Read(socket, link.Token));
                link.Cancel();
                await ended;
                return ("The bridge closed the link. " + socket.CloseStatusDescription).Trim();
            }
        }

        async Task Read(WebSocket socket, CancellationToken stop)
        {
            var buffer = new byte[16384];
            var bytes = new MemoryStream();
            while (true)
            {
                var part = await socket.ReceiveAsync(new ArraySegment<byte>(buffer), stop);
                if (part.MessageType == WebSocketMessageType.Close)
                {
                    await socket.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, "", stop);
                    return;
                }
                // A read can end inside a character, so only a whole message is decoded.
                bytes.Write(buffer, 0, part.Count);
                if (!part.EndOfMessage) continue;
                var message = Json.Parse(Encoding.UTF8.GetString(bytes.ToArray()));
                bytes.SetLength(0);
                foreach (var kind in message.Keys) inbox.Add(() => Handle(kind, message[kind]), stop);
            }
        }

        // A ClientWebSocket allows only one send at a time.
        sealed class Outbox
        {
            readonly ConcurrentQueue<string> texts = new ConcurrentQueue<string>();
            readonly SemaphoreSlim waiting = new SemaphoreSlim(0);

            public void Add(string text)
            {
                texts.Enqueue(text);
                waiting.Release();
            }

            public async Task Drain(WebSocket socket, CancellationToken stop)
            {
                while (true)
                {
                    await waiting.WaitAsync(stop);
                    string text;
                    texts.TryDequeue(out text);
                    var bytes = new ArraySegment<byte>(Encoding.UTF8.GetBytes(text));
                    await socket.SendAsync(bytes, WebSocketMessageType.Text, true, stop);
                }
            }
        }
    }

    /// <summary>Something to show: the protocol's `Perform`.</summary>
    public sealed class Performance
    {
        internal Performance(Json message) { Message = message; }

        /// <summary>The whole message, for the fields that have no property here.</summary>
        public Json Message { get; }
        public string Id => Message["id"].Text;
        public string Character => Message["character"].Text;
        public string Text => Message["text"].Text;
        public IEnumerable<Json> Instructions => Message["instructions"].Items;
        public bool IsDriven => Message["drive"].Flag;
        public bool IsAttempt => Message["attempt"].Flag;
        /// <summary>What was left of its time when it arrived.</summary>
        public double Seconds =>
            Math.Max(0, Message["durationMs"].Number - Message["elapsedMs"].Number) / 1000;
    }

    /// <summary>A JSON value. As in protobuf, whatever is missing reads as empty, zero or false.</summary>
    public struct Json
    {
        readonly object value;

        Json(object value) { this.value = value; }

        public string Text => value as string ?? "";
        public double Number => value as double? ?? 0;
        public bool Flag => value as bool? ?? false;
        public IEnumerable<Json> Items => value as List<Json> ?? Enumerable.Empty<Json>();
        public IEnumerable<string> Keys => Fields?.Keys ?? Enumerable.Empty<string>();

        public Json this[string key]
        {
            get
            {
                Json field;
                return Fields != null && Fields.TryGetValue(key, out field) ? field : default(Json);
            }
        }

        Dictionary<string, Json> Fields => value as Dictionary<string, Json>;

        /// <summary>An object to send, from keys and values in turn.</summary>
        public static Dictionary<string, object> Object(params object[] pairs)
        {
            if (pairs.Length % 2 != 0) throw new ArgumentException("The last key has no value.");
            var fields = new Dictionary<string, object>();
            for (int i = 0; i < pairs.Length; i += 2) fields[(string)pairs[i]] = pairs[i + 1];
            return fields;
        }

        /// <summary>Writes null, booleans, numbers, strings, dictionaries, sequences and `Json`.</summary>
        public static string Write(object value)
        {
            if (value == null) return "null";
            if (value is Json) return Write(((Json)value).value);
            if (value is bool) return (bool)value ? "true" : "false";
            if (value is string) return "\"" + string.Concat(((string)value).Select(Escape)) + "\"";
            var fields = value as IDictionary;
            if (fields != null)
            {
                var pairs = fields.Keys.Cast<string>().Select(key => Write(key) + ":" + Write(fields[key]));
                return "{" + string.Join(",", pairs) + "}";
            }
            var items = value as IEnumerable;
            if (items != null) return "[" + string.Join(",", items.Cast<object>().Select(Write)) + "]";
            // The player's own culture might write a half as 0,5.
            var number = Convert.ToDouble(value, CultureInfo.InvariantCulture);
            if (double.IsNaN(number) || double.IsInfinity(number))
                throw new ArgumentException("JSON has no such number as " + number + ".");
            return number.ToString("R", CultureInfo.InvariantCulture);
        }

        /// <exception cref="FormatException">The text is not JSON.</exception>
        public static Json Parse(string text) => new Reader(text).Whole();

        public override string ToString() => Write(value);

        static string Escape(char c)
        {
            return c < ' ' || c == '"' || c == '\\' ? "\\u" + ((int)c).ToString("x4") : c.ToString();
        }

        sealed class Reader
        {
            // A stack overflow cannot be caught, and would take the game with it.
            const int MaxDepth = 64;

            readonly string text;
            int at;

            public Reader(string text) { this.text = text; }

            public Json Whole()
            {
                var whole = Value(0);
                SkipSpace();
                if (at < text.Length) throw Mistake();
                return whole;
            }

            Json Value(int depth)
            {
                if (depth > MaxDepth) throw Mistake();
                if (Take("null")) return default(Json);
                if (Take("true")) return new Json(true);
                if (Take("false")) return new Json(false);
                if (Take("\"")) return new Json(RestOfString());
                if (Take("["))
                {
                    var items = new List<Json>();
                    while (!Take("]"))
                    {
                        if (items.Count > 0) Expect(",");
                        items.Add(Value(depth + 1));
                    }
                    return new Json(items);
                }
                if (Take("{"))
                {
                    var fields = new Dictionary<string, Json>();
                    while (!Take("}"))
                    {
                        if (fields.Count > 0) Expect(",");
                        Expect("\"");
                        var key = RestOfString();
                        Expect(":");
                        fields[key] = Value(depth + 1);
                    }
                    return new Json(fields);
                }
                int start = at;
                while (at < text.Length && "+-.0123456789eE".IndexOf(text[at]) >= 0) at++;
                var digits = text.Substring(start, at - start);
                return new Json(double.Parse(digits, NumberStyles.Float, CultureInfo.InvariantCulture));
            }

            string RestOfString()
            {
                var built = new StringBuilder();
                for (char c = Next(); c != '"'; c = Next()) built.Append(c == '\\' ? Unescape(Next()) : c);
                return built.ToString();
            }

            char Unescape(char c)
            {
                if (c == 'u')
                    return (char)Convert.ToUInt16(string.Concat(Next(), Next(), Next(), Next()), 16);
                int index = "\"\\/bfnrt".IndexOf(c);
                if (index < 0) throw Mistake();
                return "\"\\/\b\f\n\r\t"[index];
            }

            char Next()
            {
                if (at == text.Length) throw Mistake();
                return text[at++];
            }

            bool Take(string token)
            {
                SkipSpace();
                if (string.CompareOrdinal(text, at, token, 0, token.Length) != 0) return false;
                at += token.Length;
                return true;
            }

            void Expect(string token)
            {
                if (!Take(token)) throw Mistake();
            }

            void SkipSpace()
            {
                while (at < text.Length && char.IsWhiteSpace(text[at])) at++;
            }

            FormatException Mistake() => new FormatException("This is not JSON, at character " + at + ".");
        }
    }
}

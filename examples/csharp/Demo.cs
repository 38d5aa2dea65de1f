// Drives every body from a console, with a loop in place of Unity's Update. Usage: Demo.exe [URL]

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Text;
using System.Threading;
using Troupe;

static class Demo
{
    static void Main(string[] args)
    {
        Console.OutputEncoding = new UTF8Encoding(false);
        var url = args.LastOrDefault() ?? TroupeClient.DefaultUrl;
        var clock = Stopwatch.StartNew();
        var due = new Dictionary<Performance, double>();
        using (var troupe = new TroupeClient(url, "C# demo", new[] { "speak" }, drives: new[] { "*" }))
        {
            troupe.SceneReplaced += () => Console.WriteLine($"({troupe.Entities.Count} entities.)");
            troupe.Disconnected += reason => Console.Error.WriteLine($"Waiting for {url}: {reason}");
            troupe.Stopped += performance => due.Remove(performance);
            troupe.Started += performance =>
            {
                due[performance] = clock.Elapsed.TotalSeconds + performance.Seconds;
                Show(performance);
            };
            while (true)
            {
                troupe.Poll();
                foreach (var over in due.Keys.Where(key => due[key] <= clock.Elapsed.TotalSeconds).ToList())
                {
                    due.Remove(over);
                    troupe.Finish(over);
                }
                Thread.Sleep(16);
            }
        }
    }

    static void Show(Performance performance)
    {
        var speech = performance.Instructions.FirstOrDefault(step => step["name"].Text == "speak");
        var words = speech["text"].Text;
        if (words != "") Console.WriteLine($"{performance.Character}: \"{words}\"");
        else if (performance.Text != "") Console.WriteLine(performance.Text);
    }
}

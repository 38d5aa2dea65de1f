//! `troupe experiment`: what it measures, what it refuses, and what it keeps.

use std::fs;

use serde_json::Value;

use crate::harness::{Folder, assert_has, until};

/// The script decides all that Ada does here, so every number can be worked out by hand.
const WORLD: &str = r#"
start = "yard"
facts = ["rings(0)", 'label("=1+1")', 'label("a;@b")', 'label("<u>")', "label(-3)"]
place.yard.look = "A yard."
thing.bell = { in = "yard", is = "fixture" }
thing.gong = { in = "yard", is = "fixture" }
cast.owl = { pace = 4, norm = { happy = -20 } }

[action.strike]
typed = "strike {Thing:fixture}"
needs = "rings(Rings)"
then = "not rings(_), rings(Rings + 1), struck(Thing)"
tell = "{actor} {strike} {Thing}."
"#;

const SCRIPT: &str = "2 ada strike bell\n5 ada strike bell\n6 ada say Hello there!\n8 ada strike gong\n";

const CONDITIONS: &str = r#"
world = "yard"
ticks = 10
seeds = 2
[condition.quiet]
[condition.loud]
script = "loud.txt"
"#;

const STRIKES: &str = "[measure.strikes]\ncount = 'did(ada, strike)'\n";
const FILES: [&str; 6] =
    ["results.csv", "results.jsonl", "runs.csv", "summary.csv", "manifest.json", "report.html"];
const RUN: &[&str] = &["experiment", "lab/trial.toml"];

/// The experiment is in a folder of its own, to show where its paths start.
fn lab(file: &str) -> Folder {
    let folder = Folder::new();
    folder.write("lab/yard/world.toml", WORLD);
    folder.write("lab/loud.txt", SCRIPT);
    folder.write("lab/trial.toml", file);
    folder
}

fn result(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path("trial-results").join(name)).unwrap()
}

/// Its status, and all that it printed.
fn attempt(folder: &Folder, args: &[&str]) -> (Option<i32>, String) {
    let mut process = folder.spawn(args);
    (process.finish(), process.stdout() + &process.stderr())
}

/// The rows of seed 1, as `condition measure group=value`.
fn first_seed(folder: &Folder) -> Vec<String> {
    let text = result(folder, "results.jsonl");
    let rows =
        text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).filter(|row| row["seed"] == 1);
    let row =
        |row: Value| format!("{} {} {}={}", row["condition"], row["measure"], row["group"], row["value"]);
    rows.map(row).map(|row| row.replace('"', "").replace(" null=", "=")).collect()
}

/// Each line of an experiment's file must have the mistake beside it, and no other.
#[track_caller]
fn assert_mistakes(lines: &[(&str, &str)]) -> (Folder, String) {
    let folder = lab(&Vec::from_iter(lines.iter().map(|(line, _)| *line)).join("\r\n"));
    let report = folder.refusal(2, RUN);
    let found = report.split("error[").skip(1).map(|mistake| {
        let place = mistake.split_once("trial.toml:").unwrap_or_else(|| panic!("{mistake}")).1;
        (lines[place.split(':').next().unwrap().parse::<usize>().unwrap() - 1].0, &mistake[..5])
    });
    let expected: Vec<_> = lines.iter().copied().filter(|(_, code)| !code.is_empty()).collect();
    assert_eq!(found.collect::<Vec<_>>(), expected, "{report}");
    (folder, report)
}

/// What follows `start` in each line of a table that begins with it.
fn rows(folder: &Folder, name: &str, start: &str) -> Vec<String> {
    result(folder, name).lines().filter_map(|row| row.strip_prefix(start)).map(String::from).collect()
}

#[test]
fn each_kind_of_measure_gives_the_number_that_the_script_implies() {
    let measures = r#"
[rules]
noise = "noise(Thing) :- did(_, strike, Thing)."
[measure]
strikes = { count = "did(ada, strike), type(_, fixture)" }
each = { count = "noise(Thing)", by = "Thing" }
among = { count = "did(Who, strike)", by = "Who", among = "type(Who, person)" }
gong_at = { first = "struck(gong)" }
ringing = { ticks = "has_done(ada, strike), not struck(gong)" }
greeted = { ever = "said(ada, hello), event_class(speech), event_in(yard), event_source(player)" }
rung = { finally = "struck(bell)" }
rings = { end = "rings(Value)" }
usual = { mean = "rings(Value)" }
most = { most = "rings(Value), tick < 8" }
least = { least = "rings(Rings), Value is 0 - Rings" }
total = { sum = "did(_, strike), Value is tick" }
bells = { share = "event_arg(1, bell)", of = "did(_, strike)" }
gloom = { least = "mood(owl, happy, Value)" }
"#;
    let folder = lab(&format!("{CONDITIONS}{measures}"));
    let printed = folder.output(RUN);
    let rows = first_seed(&folder).join("\n");
    let of =
        |condition| rows.lines().filter_map(|row| row.strip_prefix(condition)).collect::<Vec<_>>().join(", ");
    assert_eq!(
        of("loud "),
        "strikes=3, each bell=2, each gong=1, among ada=3, among owl=0, gong_at=8, ringing=6, greeted=1, rung=1, \
         rings=3, usual=1.8, most=2, least=-3, total=15, bells=0.666666666667, gloom=-20"
    );
    assert_eq!(
        of("quiet "),
        "strikes=0, each bell=0, each gong=0, among ada=null, among owl=0, gong_at=null, ringing=0, greeted=0, rung=0, \
         rings=0, usual=0, most=0, least=0, total=0, bells=null, gloom=-20"
    );

    let summary = result(&folder, "summary.csv");
    assert_has(&summary, "\nstrikes,,loud,2,0,0,3,0,3,3,t,2,3,3,3\n");
    assert_has(&summary, "\ngong_at,,quiet,0,2,0,,,,,t,,,,\n");
    assert_has(&summary, "\nrung,,loud,2,0,0,1,0,0.342380227507,1,wilson,,,,\n");
    assert_has(&printed.split_whitespace().collect::<Vec<_>>().join(" "), "gong_at none (0) 8.00");
    let story = folder.output(&["export", "--data", "trial-results/runs/loud/2"]);
    assert_has(&story, "Ada strikes the gong.");
}

#[test]
fn a_series_has_the_value_at_each_of_its_ticks_or_the_total_so_far() {
    let measures = r#"
[measure]
rings = { end = "rings(Value)", every = 4 }
strikes = { count = "did(_, strike, Thing)", by = "Thing", at = [4, 5, "end"] }
gong = { ever = "struck(gong)", at = [7, 8] }
usual = { mean = "rings(Value)", at = 6 }
"#;
    let folder = lab(&format!("{CONDITIONS}{measures}"));
    folder.output(RUN);
    assert_eq!(
        rows(&folder, "series.csv", "loud,2,").join(" "),
        "rings,,0,0 rings,,4,1 rings,,8,3 rings,,10,3 strikes,bell,4,1 strikes,bell,5,2 strikes,bell,10,2 \
         strikes,gong,4,0 strikes,gong,5,0 strikes,gong,10,1 gong,,7,0 gong,,8,1"
    );
    let last = ["rings,,3", "strikes,bell,2", "strikes,gong,1", "gong,,1", "usual,,2"];
    assert_eq!(rows(&folder, "results.csv", "loud,2,ok,0,"), last);
    assert_eq!(rows(&folder, "series_summary.csv", "4,rings,,loud,"), ["2,0,0,1,0,1,1,t,2,1,1,1"]);
}

#[test]
fn factors_are_crossed_and_each_seed_draws_the_same_traits_in_every_condition() {
    let file = r#"
world = "yard"
ticks = 10
seeds = 2
condition.fixed.set = "cast.owl.norm.happy=7"
factor.pace = { key = "owl.pace", values = [3, 4] }
factor.ada.level = { absent = {}, loud = { script = "loud.txt" } }
trait.cheer = { key = "norm.happy", normal = { mean = 0, sd = 30, min = -60, max = 60 } }
trait.way = { key = "stance", who = "owl", choice = ["rude", "meek"], weights = [1, 1_000_000] }
measure.felt.most = "mood(owl, happy, Value)"
measure.drawn.end = "drawn(owl, cheer, Value)"
"#;
    let (folder, other) = (lab(file), lab(file));
    folder.output(&[RUN, &["--jobs=1"]].concat());
    other.output(&[RUN, &["--jobs=3"]].concat());
    for name in FILES.iter().chain(&["traits.csv"]) {
        assert_eq!(result(&folder, name), result(&other, name), "{name}");
    }
    let table = result(&folder, "runs.csv");
    let conditions = table.lines().step_by(2).map(|row| Vec::from_iter(row.split(',').take(3)).join(","));
    assert_eq!(
        Vec::from_iter(conditions).join(" "),
        "condition,pace,ada fixed,, pace_3-absent,3,absent pace_3-loud,3,loud pace_4-absent,4,absent pace_4-loud,4,loud"
    );

    let draws = rows(&folder, "traits.csv", "pace_3-absent,3,absent,");
    assert_eq!(draws, rows(&folder, "traits.csv", "pace_4-loud,4,loud,"));
    assert_eq!(rows(&folder, "traits.csv", "fixed,,,"), ["1,owl,way,meek", "2,owl,way,meek"]);
    let cheer = |seed: u64| {
        rows(&folder, "traits.csv", &format!("pace_3-absent,3,absent,{seed},owl,cheer,")).concat()
    };
    assert_ne!(cheer(1), cheer(2));
    for seed in [1, 2] {
        let measured = rows(&folder, "results.csv", &format!("pace_3-absent,3,absent,{seed},ok,0,"));
        assert_eq!(measured, [format!("felt,,{}", cheer(seed)), format!("drawn,,{}", cheer(seed))]);
    }
    assert_eq!(rows(&folder, "results.csv", "fixed,,,1,ok,0,"), ["felt,,7", "drawn,,"]);

    folder.write("lab/trial.toml", &file.replace("sd = 30", "sd = 31"));
    assert_has(&folder.refusal(2, RUN), "differently:\n  pace_3-absent: a trait has changed");
}

/// Nan sees Ada break the window, and goes to tell Tom. Ada then takes the key that Nan last saw in the yard.
const HAMLET: &str = r#"
start = "yard"
place = { yard.exits.east = "shop", shop.exits.west = "yard" }
thing.key.in = "yard"
cast.nan = { name = "Nan", in = "yard", toward.tom.relation = "friend" }
cast.tom = { name = "Tom", in = "shop" }
stock.voice.idle = "*hums"
stock.behaviour.natter = { is = "impulse", when = "nonvar(Who), type(Who, character), not engaged(Who), not invited(_, _, _)", rest = 120, do = { call = "invite" } }
action.smash = { typed = "break the window", is = "shameful", tell = "{actor} {break} the window." }
"#;

#[test]
fn stored_runs_are_interviewed_and_their_minds_and_network_are_read() {
    let runs = "world = 'hamlet'\nticks = 280\nseeds = 1\ncondition.only.script = 'window.txt'\n";
    let questions = r#"
interview.culprit = { ask = "Who broke the window?", at = [2, 10, "end"] }
interview.accused = { ask = "Did Ada break the window?", among = "answered(Who, culprit, hearsay)" }
questionnaire.views.who = "nan"
questionnaire.views.item.tom = { ask = "Do you like Tom?", yes = 2, no = -2 }
questionnaire.views.item.ada = { ask = "Do you trust Ada?", yes = 30, no = -30 }
questionnaire.views.item.key = { ask = "Where is the key?", knows = 100, words = { "the yard" = 1000, shop = 5000 } }
network = {}

[measure]
named = { share = 'answered(Who, culprit, "Ada")', of = "answered(Who, culprit)", at = [2, 10, "end"] }
sure = { finally = "answered(Who, accused, yes)", by = "Who" }
views = { mean = "scored(_, views, Value)" }
fooled = { finally = "thinks(Who, in(key, Place)), not in(key, Place)", by = "Who" }
source = { finally = "episode(Who, did(ada, smash), How, _, _), Pair = [Who, How]", by = "Pair" }
credence = { end = "episode(nan, did(ada, smash), _, Value, _)" }
liking = { end = "liking(nan, ada, Value)" }
"#;
    let folder = lab(&format!("{runs}{STRIKES}").replace("strike)", "smash)"));
    folder.write("lab/hamlet/world.toml", HAMLET);
    folder.write("lab/window.txt", "5 ada break the window\n20 director nan go shop\n60 ada take key\n");
    folder.output(RUN);
    folder.write("lab/trial.toml", &format!("{runs}{questions}"));
    let (status, said) = attempt(&folder, RUN);
    assert_eq!(status, Some(0), "{said}");
    assert_has(&said, "Already stored: 1 of 1 run");

    assert_eq!(rows(&folder, "series.csv", "only,1,named,,"), ["2,0", "10,0.5", "280,1"]);
    let liking = rows(&folder, "results.csv", "only,1,ok,0,liking,,").concat();
    assert!(liking.parse::<i32>().unwrap() < 0);
    assert_eq!(
        first_seed(&folder).join(", ").replace("only ", ""),
        format!(
            "named=1, sure tom=1, views=1072, fooled nan=1, source [nan, seen]=1, source [tom, told]=1, \
             credence=100, liking={liking}"
        )
    );
    assert_eq!(rows(&folder, "scores.csv", "only,1,280,views,"), ["nan,1072"]);
    let tie = rows(&folder, "network.csv", "only,1,280,nan,ada,").concat();
    assert_eq!(tie.split(',').nth(1), Some(liking.as_str()));

    let answers = result(&folder, "answers.jsonl");
    let answers: Vec<Value> = answers.lines().map(|row| serde_json::from_str(row).unwrap()).collect();
    assert_eq!(answers.len(), 3 * 2 + 1 + 3);
    for row in answers.iter().filter(|row| row["who"] == "tom" && row["tick"] != 2) {
        let (question, tick) = (row["question"].as_str().unwrap(), format!("--tick={}", row["tick"]));
        let asked =
            folder.output(&["ask", "tom", question, &tick, "--json", "--data=trial-results/runs/only/1"]);
        let asked: Value = serde_json::from_str(&asked).unwrap();
        for field in ["text", "knows", "yes", "chain", "end", "claim", "lie", "understood"] {
            assert_eq!(row[field], asked[field], "{field} of {row}");
        }
    }
    let report = result(&folder, "report.html");
    assert_has(&report, "by way of Nan");
    // Ada is a player, and has no feelings to count.
    let likings = ["nan,tom", "tom,nan"]
        .map(|pair| rows(&folder, "network.csv", &format!("only,1,280,{pair},")).concat());
    let total: f64 = likings.iter().map(|tie| tie.split(',').nth(1).unwrap().parse::<f64>().unwrap()).sum();
    assert_has(&report, &format!("mean liking within the cast {:.1}<", total / 2.0));

    folder.write("trial-results/network.csv", "my notes");
    folder.write("lab/trial.toml", &format!("{runs}measure.acts.count = 'did(_, _)'"));
    assert_has(&attempt(&folder, RUN).1, "answers.csv, since the experiment no longer makes it");
    assert!(!folder.path("trial-results/answers.csv").exists());
    assert_eq!(result(&folder, "network.csv"), "my notes");
}

#[test]
fn a_mistake_in_a_factor_or_a_trait_is_reported_once_at_its_line() {
    let (_, report) = assert_mistakes(&[
        ("world = 'yard'", ""),
        ("factor.a.key = 'owl.pace'", ""),
        ("factor.a.values = [3,", ""),
        ("'slow',", "T0006"),
        ("3,", "T0004"),
        ("'Very slow']", "T0101"),
        ("factor.seed.level = { one = {}, two.ticks = 9 }", "T0104"),
        ("factor.b.level.one.ticks = 8", "T0104"),
        ("factor.c.values = [1, 2]", "T0007"),
        ("factor.d = { key = 'owl.range=1', values = 1 }", "T0009"),
        ("factor.e.level.one.colour = 3", "T0005"),
        ("trait.a = { uniform = { min = 1, max = 2 } }", "T0007"),
        ("trait.b = { key = 'pace' }", "T0007"),
        ("trait.c = { key = 'range', uniform = { min = 2, max = 1 } }", "T0008"),
        ("trait.d = { key = 'range', normal = { mean = 5, sd = 2, min = 0 } }", "T0007"),
        ("trait.e = { key = 'range', choice = [1, 2], weights = 1 }", "T0104"),
        ("trait.f = { key = 'range', choice = 1, who = 'olw' }", "T0102"),
        ("trait.g.uniform = { min = 0, max = 1 }", ""),
        ("trait.g.key = 'norm.hapy'", "T0102"),
        ("trait.h.key = 'norm.fear'", ""),
        ("trait.h.uniform = { min = 0, max = 500 }", "T0008"),
        ("trait.i = { key = 'norm.fear', choice = 1 }", "T0104"),
        ("trait.j = { key = 'stance', choice = ['fair', 'rud'] }", "T0102"),
        ("measure.a.end = 'drawn(owl, z, Value)'", "T0102"),
    ]);
    assert_has(&report, "did you mean \"rude\"?");

    let values = Vec::from_iter(1..=17);
    let grid = format!("factor.a = {{ key = 'owl.pace', values = {values:?} }}");
    let (_, report) = assert_mistakes(&[
        ("world = 'yard'", ""),
        (&grid, "T0008"),
        (&grid.replace("a =", "b =").replace("pace", "range"), ""),
        ("network = {}", ""),
    ]);
    assert_has(&report, "at most 256 conditions");
}

#[test]
fn a_question_that_nobody_could_answer_and_a_tick_that_never_comes_are_mistakes() {
    let (_, report) = assert_mistakes(&[
        ("world = 'yard'", ""),
        ("ticks = 2000", ""),
        ("condition.loud.script = 'loud.txt'", ""),
        ("interview.rang.ask = 'Did Ada strike the bell?'", ""),
        ("interview.ringer = { ask = 'Who struck the bell?', as = 'ada' }", ""),
        ("interview.a.ask = 'Blorp the fnord?'", "T0301"),
        ("interview.b.ask = 'Where is the unicorn?'", "T0301"),
        ("interview.c.ask = 'Hello.'", "T0301"),
        ("interview.d.who = 'owl'", "T0007"),
        ("interview.e = { ask = 'Any news?', who = 'olw' }", "T0102"),
        ("interview.f = { ask = 'Any news?', among = 'struck(bell)' }", "T0203"),
        ("interview.g = { ask = 'Any news?', among = 'did(Who, strike)' }", "T0104"),
        ("interview.h = { ask = 'Any news?', as = 'ada', at = 1 }", "T0104"),
        ("interview.i = { ask = 'Any news?', at = [5, 2001] }", "T0008"),
        ("interview.j = { ask = 'Any news?', every = 19 }", "T0008"),
        ("questionnaire.k.ask = 'Any news?'", "T0104"),
        ("questionnaire.l.item.a.ask = 'Any news?'", "T0007"),
        ("questionnaire.l.item.b = { ask = 'Where is the bell?', yes = 1 }", "T0104"),
        ("network.at = 'start'", "T0006"),
        ("measure.a.finally = 'answered(_, rung, yes)'", "T0102"),
        ("measure.b.finally = 'answered(_, rang, yse)'", "T0102"),
        ("measure.c.finally = 'answered(_, ringer, yes)'", "T0104"),
        ("measure.d.mean = 'scored(_, rang, Value)'", "T0102"),
        ("measure.e.finally = 'episode(_, _, heard, _, _)'", "T0102"),
        ("measure.f.finally = 'believes(_, did(ada, strik(_)))'", "T0102"),
        ("measure.g.finally = 'remembers(_, ada, strike(bel))'", "T0102"),
        ("measure.gg.finally = 'thinks(owl, struck(gog))'", "T0102"),
        ("measure.h = { first = 'struck(bell)', every = 5 }", "T0104"),
        ("measure.i = { end = 'rings(Value)', every = 0 }", "T0008"),
        ("measure.j = { end = 'rings(Value)', every = 5, at = 5 }", "T0104"),
    ]);
    assert_has(&report, "nothing in this world is called \"unicorn\"");
    assert_has(&report, "use `every = 20` or more");
}

#[test]
fn text_stays_text_in_a_spreadsheet_and_a_page_and_a_negative_number_stays_a_number() {
    let measure =
        "[measure.labels]\nname = '<script>x</script>'\nend = 'label(Label), Value = -7'\nby = 'Label'\n";
    let folder = lab(&format!("{CONDITIONS}{measure}"));
    folder.output(RUN);
    let table = result(&folder, "results.csv");
    let rows: Vec<&str> = table.lines().take(5).collect();
    let expected = [
        "condition,seed,status,missed_turns,measure,group,value",
        "quiet,1,ok,0,labels,-3,-7",
        "quiet,1,ok,0,labels,<u>,-7",
        "quiet,1,ok,0,labels,'=1+1,-7",
        "quiet,1,ok,0,labels,a;'@b,-7",
    ];
    assert_eq!(rows, expected);
    assert!(first_seed(&folder).contains(&"quiet labels =1+1=-7".into()));
    let report = result(&folder, "report.html");
    assert_has(&report, "&lt;script&gt;x");
    assert!(!report.contains("<script") && !report.contains("<u>"));
}

#[test]
fn every_mistake_is_reported_at_its_line_before_anything_is_run() {
    let lines = [
        ("world = 'yard'", ""),
        ("ticks = 7", ""),
        ("seeds = 0", "T0008"),
        ("sedes = 3", "T0005"),
        ("condition.fine = {}", ""),
        ("condition.null = {}", "T0101"),
        ("condition.a.set = ['owl.pace=3', 'olw.pace=3']", "T0009"),
        ("condition.b.set = 'owl.norm.hapy=3'", "T0102"),
        ("condition.c.with = 'nobody.toml'", "T0001"),
        ("condition.d.script = 'lost.txt'", "T0001"),
        ("condition.e.script = 'loud.txt'", "T0008"),
        ("condition.f.world = 'bakry'", "T0102"),
        ("condition.g.world = '.'", "T0104"),
        ("condition.h.mind.owl = 'no-such-program --fast'", "T0001"),
        ("condition.i.mind.owl = '\"open'", "T0006"),
        ("condition.j.turn_ms = 50", "T0104"),
        ("rules.round = 'far(A, C) :- far(A, B), in(B, C).'", "T0204"),
        ("rules.taken = 'struck(gong).'", "T0104"),
        ("measure.a.count = 'did(ada, strik)'", "T0102"),
        ("measure.b.count = 'did(adda, strike)'", "T0102"),
        ("measure.c.first = 'strck(bell)'", "T0202"),
        ("measure.d.first = 'struck(bel)'", "T0102"),
        ("measure.e.mean = 'mood(owl, hapy, Value)'", "T0102"),
        ("measure.f.mean = 'rings(Rings)'", "T0203"),
        ("measure.g.ever = 'Rings > 1, rings(Rings)'", "T0203"),
        ("measure.h = { count = 'did(_, say) ; did(Who, strike)', by = 'Who' }", "T0203"),
        ("measure.i.count = 'did(Owl, say)'", "T0203"),
        ("measure.j.count = 'struck(bell)'", "T0104"),
        ("measure.k.finally = 'did(_, strike)'", "T0104"),
        ("measure.l.ever = 'struck(bell'", "T0201"),
        ("measure.m.count = 'did(ada, strike(bell))'", "T0201"),
        ("measure.n.count = 'did(owl, release)'", "T0102"),
        ("measure.o.name = 'Nothing'", "T0007"),
        ("measure.p = { first = 'true', ever = 'true' }", "T0104"),
        ("measure.q.share = 'true'", "T0007"),
    ];
    let (folder, report) = assert_mistakes(&lines);
    assert_has(&report, "did you mean \"strike\"?");
    assert!(!folder.path("trial-results").exists());
    assert_has(&folder.refusal(2, &["experiment", "stanses"]), "did you mean \"stances\"?");
}

#[test]
fn a_run_that_fails_is_listed_everywhere_and_mending_its_measure_needs_no_new_run() {
    let measure = |sum| format!("{CONDITIONS}[measure.ratio]\nend = 'rings(Rings), Value is {sum}'\n");
    let folder = lab(&measure("6 / Rings"));
    let (status, said) = attempt(&folder, RUN);
    assert_eq!(status, Some(1), "{said}");
    assert_has(&said, "2 runs failed\n  quiet, seed 1: the measure ratio cannot be taken at tick 10");
    assert_has(&result(&folder, "results.csv"), "\nquiet,2,failed,0,ratio,,\nloud,1,ok,0,ratio,,2\n");
    assert_has(&result(&folder, "runs.csv"), "\nquiet,1,failed,0,runs/quiet/1,,the measure ratio");
    assert_has(&result(&folder, "summary.csv"), "\nratio,,quiet,0,0,2,");
    assert_has(&result(&folder, "report.html"), "Failed runs");
    let manifest: Value = serde_json::from_str(&result(&folder, "manifest.json")).unwrap();
    assert_eq!(manifest["failed"][1]["seed"], 2);

    folder.write("lab/trial.toml", &measure("6 / (Rings + 3)"));
    let (status, said) = attempt(&folder, RUN);
    assert_eq!(status, Some(0), "{said}");
    assert_has(&said, "Already stored: 4 of 4 runs");
    assert_eq!(first_seed(&folder), ["quiet ratio=2", "loud ratio=1"]);
}

#[test]
fn old_runs_are_never_mixed_with_new_and_nothing_of_the_users_is_lost() {
    let folder = lab(&format!("{CONDITIONS}{STRIKES}"));
    assert_has(&folder.refusal(2, &[RUN, &["--out", "lab"]].concat()), "it has other files in it");
    folder.output(RUN);

    folder.write("lab/yard/world.toml", &format!("# Only a comment.\n{WORLD}"));
    folder.write("lab/loud.txt", "3 ada strike gong");
    let refusal = folder.refusal(2, RUN);
    assert_has(&refusal, "differently:\n  loud: loud.txt has changed\nKeep them");
    assert_eq!(first_seed(&folder), ["quiet strikes=0", "loud strikes=3"]);

    folder.write("trial-results/summary.csv", "my notes");
    let (_, said) = attempt(&folder, &[RUN, &["--discard-changed"]].concat());
    assert_has(&said, "Deleting 2 runs of loud");
    assert_has(&said, "Already stored: 2 of 4 runs");
    assert_has(&said, "summary.csv.edited-1");
    assert_eq!(result(&folder, "summary.csv.edited-1"), "my notes");
    assert_eq!(first_seed(&folder), ["quiet strikes=0", "loud strikes=1"]);

    let runs = folder.path("trial-results/runs/loud");
    fs::rename(runs.join("1"), runs.join("7")).unwrap();
    fs::rename(runs.join("2"), runs.join("1")).unwrap();
    assert_has(&attempt(&folder, RUN).1, "loud, seed 1: its journal is of seed 2; delete runs/loud/1");

    folder.write("lab/yard/world.toml", &WORLD.replace("pace = 4", "pace = 5"));
    assert_has(&folder.refusal(2, RUN), "quiet: the pack has changed");
}

#[test]
fn durable_killed_outright_it_goes_on_to_the_same_bytes() {
    let file = format!("{CONDITIONS}{STRIKES}[measure.owl]\ncount = 'did(owl, _)'")
        .replace("seeds = 2", "seeds = 6");
    let (whole, broken) = (lab(&file), lab(&file));
    whole.output(RUN);
    let mut first = broken.spawn(&[RUN, &["--jobs", "1"]].concat());
    until("a run to be stored", || broken.path("trial-results/runs/loud/1").exists().then_some(()));
    first.kill();
    let (status, said) = attempt(&broken, RUN);
    assert_eq!(status, Some(0), "{said}");
    assert_has(&said, "Already stored");
    for name in FILES {
        assert_eq!(result(&broken, name), result(&whole, name), "{name}");
    }
}

/// An outside mind that never connects holds its run open for as long as the test needs.
#[cfg(unix)]
#[test]
fn no_run_or_outside_mind_outlives_it_and_a_crash_of_either_fails_only_that_run() {
    use nix::sys::signal::Signal;

    use crate::harness::{is_alive, signal};

    let file = format!("{CONDITIONS}mind.owl = 'sh mind.sh'\n{STRIKES}").replace("seeds = 2", "seeds = 1");
    let folder = lab(&file);
    folder.write(
        "lab/mind.sh",
        "test -e quit && exit 3\necho $$ $PPID > draft && mv draft pids\nexec sleep 600\n",
    );
    for (stop, status) in [(Signal::SIGINT, Some(1)), (Signal::SIGKILL, None)] {
        let mut process = folder.spawn(RUN);
        let pids = process.until("the mind to start", |_| fs::read_to_string(folder.path("lab/pids")).ok());
        assert_has(&folder.refusal(2, RUN), "another experiment is running there");
        signal(process.pid(), stop);
        assert_eq!(process.wait(), status);
        let pids: Vec<u32> = pids.split_whitespace().map(|pid| pid.parse().unwrap()).collect();
        until("the run and its mind to end", || (!pids.iter().copied().any(is_alive)).then_some(()));
        assert!(!folder.path("trial-results/results.csv").exists());
        fs::remove_file(folder.path("lab/pids")).unwrap();
    }

    let mut process = folder.spawn(RUN);
    let pids = process.until("the mind to start", |_| fs::read_to_string(folder.path("lab/pids")).ok());
    let (mind, run) = pids.trim().split_once(' ').unwrap();
    signal(run.parse().unwrap(), Signal::SIGKILL);
    assert_eq!(process.wait(), Some(1));
    assert_has(&process.stderr(), "1 run failed\n  loud, seed 1: it ended with signal: 9");
    until("the crashed run's mind to end", || (!is_alive(mind.parse().unwrap())).then_some(()));

    folder.write("lab/quit", "");
    let (status, said) = attempt(&folder, RUN);
    assert_eq!(status, Some(1), "{said}");
    assert_has(
        &result(&folder, "runs.csv"),
        "quiet,1,ok,0,runs/quiet/1,,\nloud,1,failed,,runs/loud/1.failed,",
    );
}

#[test]
fn the_built_in_experiments_have_no_mistakes() {
    let folder = Folder::new();
    for name in ["stances", "drift", "party"] {
        let (status, said) = attempt(&folder, &["experiment", name, "--check"]);
        assert_eq!(status, Some(0), "{said}");
        assert!(said.starts_with(&format!("{name}: no mistakes")) && said.lines().count() == 1, "{said}");
    }
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 0);
}

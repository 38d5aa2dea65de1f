//! Decides whether a player's line is a command, a chain of commands, or something to say.

use troupe_language::{
    Correction, Joint, JointKind, Order, ParamKind, ParseError, ParserContext, Resolver, Setting, Syntax,
    closest, compass_point, compass_points, corrections, is_idiom, joints, name_words, without_stop, words,
};
use troupe_logic::Term;
use troupe_model::Id;

use super::hearing::Speaker;
use super::{PlayerNames, Situation};

/// The most joints that are weighed in finding where one command ends.
const MAX_JOINTS: usize = 16;

/// The most commands that one line may have.
pub(crate) const MAX_COMMANDS: usize = 32;

type Parsed = Result<Vec<Order>, ParseError>;

/// Reads one player's words, as things stand now.
pub(crate) struct LineReader<'a> {
    situation: Situation<'a>,
    names: PlayerNames<'a>,
    context: &'a mut ParserContext,
}

impl<'a> LineReader<'a> {
    pub fn new(situation: Situation<'a>, player: &'a Id, context: &'a mut ParserContext) -> Self {
        Self { situation, names: PlayerNames { situation, player }, context }
    }

    /// The first command of `line`, and the rest. What is said to somebody is never cut.
    pub fn split_chain<'l>(&self, line: &'l str) -> (&'l str, &'l str) {
        let Some(first) = self.first_joint(line).filter(|_| self.bare_move(line).is_none()) else {
            return (line, "");
        };
        let mut rest = first.after;
        for _ in 0..MAX_COMMANDS {
            let stop = joints(rest).find(|joint| joint.kind == JointKind::Stop);
            let part = stop.map_or(rest, |stop| stop.before);
            match self.trial(part) {
                Ok(orders) if has_text(&orders) && self.is_command(part, &orders) => break,
                Err(ParseError::Absent { .. }) => break,
                Ok(orders) if self.is_command(part, &orders) => {}
                _ if self.is_sentence(part) => return (line, ""),
                _ => {}
            }
            let Some(stop) = stop else { break };
            rest = stop.after;
        }
        (first.before, first.after)
    }

    /// Where the first command ends, if the line begins with one and has more after it.
    fn first_joint<'l>(&self, line: &'l str) -> Option<Joint<'l>> {
        let mut all = joints(line).take(MAX_JOINTS).peekable();
        while let Some(joint) = all.next() {
            let through_next_item = all.peek().map_or(line, |next| next.before);
            if joint.kind < JointKind::Stop && !self.starts_command(joint.after, through_next_item) {
                continue;
            }
            let is_joint = match self.trial(joint.before) {
                Ok(orders) if has_text(&orders) => return None,
                Ok(orders) => {
                    // "Wait, go back" and "listen, take the lamp" are said to somebody.
                    let is_interjection = joint.kind == JointKind::Comma
                        && orders.iter().flat_map(|order| &order.args).all(Option::is_none);
                    self.is_command(joint.before, &orders)
                        && !is_interjection
                        && !self.is_utterance(joint.before, &orders)
                }
                Err(_) if joint.kind < JointKind::Stop => continue,
                Err(error) => !self.is_spoken(joint.before, &error),
            };
            return is_joint.then_some(joint);
        }
        None
    }

    /// Whether what follows "and" or a comma is another command, and not another thing in a list.
    fn starts_command(&self, after: &str, as_list: &str) -> bool {
        let Some(first) = words(after).into_iter().next().map(|word| word.text) else { return false };
        let mut syntaxes = self.names.syntaxes().chain(self.situation.compiled.last_resorts());
        let is_verb = syntaxes.any(|syntax| syntax.wording.verb().is_some_and(|verb| *verb == *first));
        compass_point(&[first]).is_some()
            || (is_verb && !self.trial(as_list).is_ok_and(|orders| !has_text(&orders)))
    }

    /// The acts that one command asks for. A line that is no command is speech, if anybody is there to hear it.
    pub fn read(&mut self, line: &str) -> Parsed {
        let parsed = self.context.parse(&self.names, line);
        if let Some(played) = self.bare_move(line).filter(|_| parsed.is_err()) {
            return Ok(vec![played]);
        }
        let (is_spoken, parsed) = match parsed {
            Ok(orders)
                if has_text(&orders)
                    && let Some(slip) = self.slip_within(line, &orders) =>
            {
                return Err(ParseError::Misspelt { word: slip.word, meant: slip.meant });
            }
            Ok(orders) => (!self.is_command(line, &orders), Ok(orders)),
            Err(error) => (self.has_company() && self.is_spoken(line, &error), Err(error)),
        };
        match self.with_text("say", line).filter(|_| is_spoken && self.has_company()) {
            Some(saying) => Ok(vec![saying]),
            None => parsed
                .map(|orders| orders.into_iter().map(|order| self.put_to_partner(order)).collect())
                .map_err(|error| self.with_suggestion(line, error)),
        }
    }

    /// A question that names nobody to ask is for the character whom the player is talking with, if that is here.
    fn put_to_partner(&self, mut order: Order) -> Order {
        let (situation, player) = (self.situation, self.names.player);
        let params = &situation.compiled.definitions.actions[order.action].params;
        let is_person = |kind: &ParamKind| matches!(kind, ParamKind::Thing(class) if class == "person");
        if self.is_of_class(&order, &["question"])
            && let Some(whom) = params.iter().position(|param| is_person(&param.kind))
            && let Some(partner) = situation.state.partner(player, situation.now)
            && situation.state.perceives(player, partner)
        {
            order.args[whom].get_or_insert_with(|| partner.into());
        }
        order
    }

    /// What `line` would be read as. It changes nothing that the parser remembers.
    fn trial(&self, line: &str) -> Parsed {
        self.context.clone().parse(&self.names, line)
    }

    /// A legal move in the player's game, typed with no verb.
    fn bare_move(&self, line: &str) -> Option<Order> {
        if !self.situation.has_a_move(self.names.player) {
            return None;
        }
        let order = self.with_text("play", without_stop(line))?;
        self.situation.would_succeed(self.names.player, &order).then_some(order)
    }

    /// Whether a line that fits a wording was meant as that command.
    fn is_command(&self, line: &str, orders: &[Order]) -> bool {
        let Some(order) = orders.first() else { return true };
        let names_player = order.args.contains(&Some(self.names.player.into()));
        if self.is_of_class(order, &["speech", "question"]) && order.has_text() {
            // The wording took the first words of "what is this place?" or "tell me a joke" for a command's.
            !self.situation.compiled.interpreter().opens_as_speech(line)
        } else if order.has_text() && !self.names.is_possible(order) {
            // "Move over", when no game is on
            !is_idiom(line)
        } else if self.has_only_last_resorts(line) {
            // "Who?" and "listen to me"
            !(line.ends_with('?') || names_player)
        } else {
            // "Give me the map"
            !names_player || order.args.iter().flatten().count() < 2
        }
    }

    /// Whether a line that is no command was meant for somebody's ears.
    fn is_spoken(&self, line: &str, error: &ParseError) -> bool {
        match error {
            ParseError::Ambiguous { .. }
            | ParseError::Absent { .. }
            | ParseError::TooFew { .. }
            | ParseError::LooksLikeMove { .. }
            | ParseError::NoWayBack
            | ParseError::NothingToRepeat => false,
            ParseError::LooksLikeSpeech { .. } => true,
            _ if self.slip(line).is_some() => false,
            ParseError::UnknownVerb { word, meant } => {
                let speaker = self.speaker();
                let rest = name_words(line.split_once(' ').map_or("", |(_, rest)| rest));
                let is_slip = meant.is_some() || closest(word, compass_points()).is_some();
                let has_object = speaker.named(&rest).iter().any(|(id, _)| speaker.is_in_view(id));
                let is_command = !self.is_real_word(word) && (is_slip || has_object);
                !is_command || (!rest.is_empty() && self.is_sentence(line))
            }
            ParseError::UnknownThing { meant: Some(_), .. } => is_idiom(line) || self.is_sentence(line),
            ParseError::UnknownThing { words, .. } if self.has_only_last_resorts(line) => {
                words.split(' ').count() > 2 || is_idiom(line) || self.is_sentence(line)
            }
            ParseError::WrongForm { .. } if self.has_only_last_resorts(line) => words(line).len() > 1,
            _ => is_idiom(line) || self.is_sentence(line),
        }
    }

    /// The one slip of typing without which `line` would be a command.
    fn slip(&self, line: &str) -> Option<Correction> {
        // A verb with a slip in it is a command's, even if the rest then names nothing that is here.
        let is_mangled_verb = |slip: &Correction| {
            // "Looking" and "useless" are words.
            let is_well_parted = |(verb, next): (&str, &str)| {
                verb.len() > 2 && (self.is_real_word(next) || (next.len() > 4 && !next.ends_with("ing")))
            };
            slip.is_first_word
                && !self.is_real_word(&slip.word)
                && slip.meant.split_once(' ').map_or_else(|| !self.is_sentence(line), is_well_parted)
        };
        let mends = |slip: &Correction| match self.trial(&slip.line) {
            Ok(orders) if !has_text(&orders) => self.is_command(&slip.line, &orders),
            Err(ParseError::Ambiguous { .. } | ParseError::NothingSuits { .. }) => true,
            Ok(_) | Err(ParseError::UnknownThing { .. } | ParseError::Unsuitable { .. }) => {
                is_mangled_verb(slip)
            }
            Err(_) => false,
        };
        // "Nice" and "we take it" are right as they stand.
        let is_meant = |slip: &Correction| {
            self.is_real_word(&slip.word) && (words(line).len() == 1 || self.is_sentence(line))
        };
        self.corrections(line).into_iter().find(|slip| mends(slip) && !is_meant(slip))
    }

    /// A slip that free text has swallowed, as in "ask Bo fro the map" or, with no game on, "move gose".
    fn slip_within(&self, line: &str, orders: &[Order]) -> Option<Correction> {
        let is_possible = orders.iter().all(|order| self.names.is_possible(order));
        let is_slip = |slip: &Correction| {
            let is_within_text = slip.is_first_word || slip.is_name || self.is_real_word(&slip.word);
            !(is_possible && is_within_text)
                && self
                    .trial(&slip.line)
                    .is_ok_and(|orders| !has_text(&orders) && self.is_command(&slip.line, &orders))
        };
        self.corrections(line).into_iter().find(is_slip)
    }

    /// A question is never taken for a slip, and nor is the end of an idiom.
    fn corrections(&self, line: &str) -> Vec<Correction> {
        if line.ends_with('?') || self.situation.compiled.interpreter().opens_as_speech(line) {
            return Vec::new();
        }
        let mut found = corrections(&self.names, line);
        found.retain(|slip| slip.is_first_word || !is_idiom(line));
        found
    }

    /// `error`, or a better one that says what was probably meant.
    fn with_suggestion(&self, line: &str, error: ParseError) -> ParseError {
        let lacks_one = matches!(
            error,
            ParseError::UnknownVerb { .. }
                | ParseError::WrongForm { .. }
                | ParseError::UnknownWay
                | ParseError::NothingToRepeat
                | ParseError::UnknownThing { meant: None, .. }
        );
        match lacks_one.then(|| self.slip(line)).flatten() {
            Some(Correction { word, meant, is_name: true, .. }) => {
                ParseError::UnknownThing { words: word, meant: Some(meant) }
            }
            Some(Correction { word, meant, .. }) => ParseError::Misspelt { word, meant },
            None => error,
        }
    }

    /// Whether the command is itself something that people say, such as "hello" or "no".
    fn is_utterance(&self, line: &str, orders: &[Order]) -> bool {
        let classes = ["greeting", "gratitude", "assent", "dissent"];
        orders.iter().any(|order| self.is_of_class(order, &classes)) && self.is_sentence(line)
    }

    /// Whether the line's verb is one that no action has among its own wordings.
    fn has_only_last_resorts(&self, line: &str) -> bool {
        let Some(first) = words(line).into_iter().next() else { return false };
        let has_verb = |syntax: Syntax<'_>| syntax.wording.verb().is_some_and(|verb| *verb == *first.text);
        self.situation.compiled.last_resorts().any(has_verb) && !self.names.syntaxes().any(has_verb)
    }

    fn is_of_class(&self, order: &Order, classes: &[&str]) -> bool {
        let own = &self.situation.compiled.definitions.actions[order.action].classes;
        own.iter().any(|class| classes.contains(&class.as_str()))
    }

    fn speaker(&self) -> Speaker<'a> {
        Speaker::new(self.situation, self.names.player)
    }

    fn has_company(&self) -> bool {
        self.speaker().company().next().is_some()
    }

    fn is_sentence(&self, line: &str) -> bool {
        self.situation.compiled.interpreter().is_sentence(&self.speaker(), line)
    }

    fn is_real_word(&self, word: &str) -> bool {
        self.situation.compiled.interpreter().is_english(word) || self.speaker().is_name_word(word)
    }

    /// The act `act`, with `text` for its free text.
    fn with_text(&self, act: &str, text: &str) -> Option<Order> {
        let action = self.situation.compiled.action(act)?;
        let params = self.situation.compiled.definitions.actions[action].params.iter();
        let args = params.map(|param| (param.kind == ParamKind::Text).then(|| Term::text(text))).collect();
        Some(Order { action, args }).filter(Order::has_text)
    }
}

fn has_text(orders: &[Order]) -> bool {
    orders.iter().any(Order::has_text)
}

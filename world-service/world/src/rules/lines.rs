//! Decides whether a player's line is a command or something to say.

use troupe_language::{
    Order, ParamKind, ParseError, ParserContext, Setting, closest, compass_points, name_words,
};
use troupe_logic::Term;
use troupe_model::Id;

use super::hearing::Speaker;
use super::{PlayerNames, Situation};

impl Situation<'_> {
    /// The acts that `line` asks for. A line that is no command is speech, if anybody is there to hear it.
    pub fn read_line(
        &self,
        player: &Id,
        context: &mut ParserContext,
        line: &str,
    ) -> Result<Vec<Order>, ParseError> {
        let parsed = context.parse(&PlayerNames { situation: *self, player }, line);
        if parsed.as_ref().is_ok_and(|orders| !orders.iter().any(|order| self.is_speech(order))) {
            return parsed;
        }
        let speaker = Speaker::new(*self, player);
        let Some(saying) = self.saying(line).filter(|_| speaker.company().next().is_some()) else {
            return parsed;
        };
        let interpreter = self.compiled.interpreter();
        let is_spoken = match &parsed {
            // The wording took the first words of "what is this place?" or "tell me a joke" for a command's.
            Ok(_) => interpreter.opens_as_speech(line),
            Err(
                ParseError::Ambiguous { .. } | ParseError::LooksLikeMove { .. } | ParseError::NothingToRepeat,
            ) => false,
            Err(ParseError::LooksLikeSpeech { .. }) => true,
            Err(ParseError::UnknownVerb { word, meant }) => {
                let rest = name_words(line.split_once(' ').map_or("", |(_, rest)| rest));
                let is_slip = meant.is_some() || closest(word, compass_points()).is_some();
                let has_object = speaker.named(&rest).iter().any(|(id, _)| speaker.is_in_view(id));
                let is_command =
                    !interpreter.is_english(word) && !speaker.is_name_word(word) && (is_slip || has_object);
                !is_command || (!rest.is_empty() && interpreter.is_sentence(&speaker, line))
            }
            Err(_) => interpreter.is_sentence(&speaker, line),
        };
        if is_spoken { Ok(vec![saying]) } else { parsed }
    }

    /// Whether it is speech or a question in the player's own words.
    fn is_speech(&self, order: &Order) -> bool {
        let classes = &self.compiled.definitions.actions[order.action].classes;
        classes.iter().any(|class| class == "speech" || class == "question")
            && order.args.iter().flatten().any(|arg| arg.as_text().is_some())
    }

    /// The act of saying `line` to the room.
    fn saying(&self, line: &str) -> Option<Order> {
        let action = self.compiled.action("say")?;
        let params = self.compiled.definitions.actions[action].params.iter();
        Some(Order {
            action,
            args: params.map(|param| (param.kind == ParamKind::Text).then(|| Term::text(line))).collect(),
        })
    }
}

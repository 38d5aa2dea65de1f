//! Every phrase that the cores ask for. The words are in `worlds/library/fallback/phrasebook.toml`.

use super::{PhraseKey, Phrasebook, Scope};

/// Makes each entry a key, with its comment for the reference, and a method that takes its placeholders.
macro_rules! phrases {
    ($($(#[doc = $doc:literal])+ $scope:ident $id:ident($($param:ident),*);)*) => {
        impl Phrasebook {
            pub const KEYS: &[PhraseKey] = &[$(PhraseKey {
                id: stringify!($id),
                doc: concat!($($doc),+).trim_ascii(),
                params: &[$(stringify!($param)),*],
            }),*];

            $($(#[doc = $doc])+
            pub fn $id(&self $(, $param: &str)*) -> String {
                self.say(stringify!($id), Scope::$scope, &[$((stringify!($param), $param)),*])
            })*
        }
    };
}

phrases! {
    // What a player reads on looking, and besides the story.

    /// On looking at an id that is no thing.
    Sentence look_nothing();
    /// For a thing or a person that has no `look`.
    Sentence look_plain(thing);
    /// Ends the description of something open.
    Sentence look_open();
    /// As `look_open`, if its name is plural.
    Sentence look_open_plural();
    /// Ends the description of something closed.
    Sentence look_closed();
    /// As `look_closed`, if its name is plural.
    Sentence look_closed_plural();
    /// A player's inventory.
    Sentence look_you_carry(things);
    /// An empty inventory.
    Sentence look_you_carry_nothing();
    /// What somebody else carries.
    Sentence look_carries(who, things);
    /// The one thing on a surface.
    Sentence look_on(holder, things);
    /// The things on a surface.
    Sentence look_on_plural(holder, things);
    /// The one thing in a container.
    Sentence look_in(holder, things);
    /// The things in a container.
    Sentence look_in_plural(holder, things);
    /// The things in a place.
    Sentence look_things(things);
    /// Where the player stands. The spot comes with its preposition.
    Sentence look_you_stand(spot);
    /// Where somebody else stands.
    Sentence look_stands(who, spot);
    /// The one other person in a place that has no spots.
    Sentence look_present(who);
    /// The other people in such a place.
    Sentence look_present_plural(who);
    /// The ways out of a place.
    Sentence look_exits(ways);
    /// For a place with no way out.
    Sentence look_no_exits();
    /// The answer to `spots`.
    Sentence look_spots(spots);
    /// The answer to `spots` in a place that has none.
    Sentence look_no_spots();
    /// Ends the description of a game's table, for whoever is to move.
    Sentence look_your_move();
    /// Ends the description of a game's table, for anybody else.
    Sentence look_their_move(who);
    /// The answer to `help`.
    Sentence help(commands, gestures);
    /// Follows `help`, with the verbs of the actions that are a `last_resort`.
    Sentence help_more(verbs);
    /// The answer to `who`.
    Sentence who_plays(players);
    /// The answer to `who`, for the only player.
    Sentence who_plays_alone();
    /// For a player on the other side of a door that somebody opens.
    Sentence door_opens(door);
    /// As `door_opens`, when it is closed.
    Sentence door_closes(door);
    /// As `door_opens`, when it is locked.
    Sentence door_locks(door);
    /// As `door_opens`, when it is unlocked.
    Sentence door_unlocks(door);
    /// As `door_opens`, for an act of the class `knocking`.
    Sentence door_knock(door);
    /// For a player who can no longer follow somebody.
    Sentence follow_lost(who);
    /// The label of a choice that says these words, unless its `[saying]` has a `label`.
    Fragment choice_say(whom, words);
    /// What players read when an engine loads a slot.
    Sentence slot_loaded(slot);

    // Why an act is refused, where its action gives no words.

    /// For a need that has no `else`.
    Sentence refuse_unmet();
    /// For an action that is `in` another place.
    Sentence refuse_elsewhere();
    /// For an argument that the actor does not perceive.
    Sentence refuse_absent(argument);
    /// For an act that would put a thing inside itself.
    Sentence refuse_inside_itself();
    /// For an act whose rules could not be evaluated.
    Sentence refuse_broken_rule();
    /// For a move that a renderer reports as failed, with no reason of its own.
    Sentence refuse_blocked();
    /// For a line typed while an engine has paused the story.
    Sentence refuse_paused();
    /// For a muted player's own words.
    Sentence refuse_muted();

    // The parser's replies to a line that is no command.

    /// For a first word that is no verb.
    Sentence parser_unknown_verb(word);
    /// For a word that is nearly a verb, or nearly another word of a command.
    Sentence parser_misspelt_verb(word, meant);
    /// For a known verb in a line that fits none of its wordings.
    Sentence parser_wrong_form(wordings);
    /// For a line that reads as speech.
    Sentence parser_speech(line);
    /// For a line that reads as a move in a game.
    Sentence parser_move(line);
    /// For `again` as a first line.
    Sentence parser_nothing_to_repeat();
    /// For a name that fits nothing in view.
    Sentence parser_unknown_thing(words);
    /// For a name that nearly fits something in view.
    Sentence parser_misspelt_thing(words, meant);
    /// For a name that fits no exit.
    Sentence parser_unknown_way();
    /// For a pronoun that stands for nothing.
    Sentence parser_unclear_pronoun(word);
    /// For punctuation in place of a name.
    Sentence parser_no_name();
    /// For a `number` argument that is none.
    Sentence parser_not_a_number(words);
    /// For a `word` argument that cannot be an id.
    Sentence parser_not_a_word(words);
    /// For an argument that is none of its choices.
    Sentence parser_not_a_choice(choices);
    /// For a thing of the wrong class.
    Sentence parser_unsuitable(command);
    /// For an `all` that covers nothing.
    Sentence parser_nothing_suits(verb);
    /// For a number that is more than the act can be done to.
    Sentence parser_too_few(verb, count);
    /// For the name of somebody who is elsewhere.
    Sentence parser_absent(who);
    /// For what is left of a line that has too many commands.
    Sentence parser_too_many_commands(count);
    /// For a name that fits several things.
    Sentence parser_which(options);

    // Games. A move follows "plays", and an ending follows "by".

    /// For a move at a thing that has no game.
    Sentence game_absent();
    /// For a move in a game that Troupe does not have.
    Sentence game_unknown(game);
    /// For a move after the end.
    Sentence game_over();
    /// For words that fit several moves.
    Sentence game_ambiguous_move(moves);
    /// The ending when a position comes up a third time.
    Fragment game_repetition();
    /// The ending after 1,000 moves.
    Fragment game_too_long();
    /// For words that fit no legal move.
    Sentence chess_illegal();
    /// A move.
    Fragment chess_move(piece, square);
    /// A king's move that castles.
    Fragment chess_castling(play);
    /// A move that takes a piece, which comes with its article.
    Fragment chess_capture(play, piece);
    /// A move that promotes a pawn.
    Fragment chess_promotion(play, piece);
    /// A move that gives check.
    Fragment chess_check(play);
    /// The name of a piece, when a move is told.
    Fragment chess_pawn();
    /// The name of a piece, when a move is told.
    Fragment chess_knight();
    /// The name of a piece, when a move is told.
    Fragment chess_bishop();
    /// The name of a piece, when a move is told.
    Fragment chess_rook();
    /// The name of a piece, when a move is told.
    Fragment chess_queen();
    /// The name of a piece, when a move is told.
    Fragment chess_king();
    /// The note under the board.
    Fragment chess_legend();
    /// An ending.
    Fragment chess_checkmate();
    /// An ending.
    Fragment chess_stalemate();
    /// An ending.
    Fragment chess_fifty_moves();
    /// The ending when nobody can mate.
    Fragment chess_too_few_pieces();
    /// For words that name no square.
    Sentence noughts_illegal();
    /// For a square that has a mark.
    Sentence noughts_taken();
    /// The first player's move.
    Fragment noughts_cross(square);
    /// The second player's move.
    Fragment noughts_nought(square);
    /// The name of a square, when a move is told.
    Fragment noughts_top_left();
    /// The name of a square, when a move is told.
    Fragment noughts_top_middle();
    /// The name of a square, when a move is told.
    Fragment noughts_top_right();
    /// The name of a square, when a move is told.
    Fragment noughts_middle_left();
    /// The name of a square, when a move is told.
    Fragment noughts_centre();
    /// The name of a square, when a move is told.
    Fragment noughts_middle_right();
    /// The name of a square, when a move is told.
    Fragment noughts_bottom_left();
    /// The name of a square, when a move is told.
    Fragment noughts_bottom_middle();
    /// The name of a square, when a move is told.
    Fragment noughts_bottom_right();
    /// The ending with a winner.
    Fragment noughts_line();
    /// The ending with no winner.
    Fragment noughts_full();

    // Rules and tasks in a character's words. They make the `Hint` of the `lesson_` lines.

    /// A thing of which nothing is known.
    Fragment rule_something();
    /// A thing of which only the colour is known.
    Fragment rule_something_coloured(colour);
    /// What a rule holds of, if it names no class.
    Fragment rule_anything();
    /// What a rule holds of, if it names a class.
    Fragment rule_any(class);
    /// What a rule holds of, with its other conditions.
    Fragment rule_that_is(things, properties);
    /// What a rule holds of, if its other conditions cannot be put into words.
    Fragment rule_of_that_sort(things);
    /// A claim about one thing.
    Fragment rule_is(thing, properties);
    /// A property that is denied.
    Fragment rule_not(property);
    /// The property of being inside something.
    Fragment rule_in(holder);
    /// The property of being on something.
    Fragment rule_on(surface);
    /// Going somewhere, in a task or a plan.
    Fragment task_go(goal);
    /// A task that has a condition.
    Fragment task_if(task, properties);
    /// A task for when a condition fails.
    Fragment task_unless(task, properties);
    /// A choice between two tasks.
    Fragment task_if_else(task, properties, otherwise);

    // Plans in a character's words. They make the `Hint` and the `Thing` of the `plan_` lines.

    /// The steps of a plan, and its last.
    Fragment plan_and_then(steps, last);
    /// A plan that is too long to tell whole.
    Fragment plan_and_so_on(steps);
    /// The speaker's own plan, if it has no steps.
    Fragment plan_wait();
    /// A joint plan that has no steps.
    Fragment plan_we_wait();
    /// A step that waits for something that cannot be put into words.
    Fragment plan_wait_a_while();
    /// A step that waits for something to be so, or for a time of day.
    Fragment plan_wait_until(clause);
    /// A step that waits for a thing to be made.
    Fragment plan_wait_for(thing);
    /// A step that is done two times.
    Fragment plan_twice(deed);
    /// A step that is done more often than that.
    Fragment plan_several_times(deed);
    /// A step in which somebody hands a thing over.
    Fragment plan_ask_for(who, thing);
    /// A plan that is only to find somebody.
    Fragment plan_look_for(who);
    /// Why there is no plan: somebody is nowhere to be found.
    Fragment plan_cannot_find(who);
    /// Why there is no plan: somebody cannot be moved.
    Fragment plan_cannot_bring(who, place);
    /// Why there is no plan: somebody has not consented.
    Fragment plan_lacks_consent(who);
    /// Why there is no plan: nothing opens a lock.
    Fragment plan_lacks_key(thing);
    /// Why there is no plan: there is too little of something.
    Fragment plan_lacks_enough(things);
    /// Why there is no plan: a condition on the tick will not hold.
    Fragment plan_lacks_time();
    /// What two plans both need, if that is no thing.
    Fragment plan_our_way();
    /// Why there is no plan: the search ran out.
    Fragment plan_too_hard();
    /// Why there is no plan: a place is out of reach.
    Fragment plan_cannot_reach(place);
    /// Why there is no plan: a thing is out of reach.
    Fragment plan_cannot_get(thing);
    /// Why there is no plan: nothing is of a class.
    Fragment plan_lacks_class(class);
    /// Why there is no plan: nothing has a property.
    Fragment plan_lacks_property(property);
    /// Why there is no plan, in any other case.
    Fragment plan_lacks_way();
    /// A tip about an exit.
    Fragment plan_tip_route(place);
    /// A tip that a third person has a thing.
    Fragment plan_tip_has(who, thing);
    /// A tip that the speaker has a thing.
    Fragment plan_tip_i_have(thing);
    /// A tip that the listener has a thing.
    Fragment plan_tip_you_have(thing);
    /// A tip about an action.
    Fragment plan_tip_act(command);
    /// A tip about an action that has a place.
    Fragment plan_tip_act_in(command, place);
    /// A tip that cannot be put into words.
    Fragment plan_tip_vague();

    // What somebody did, and when, as a character recounts it.

    /// An insult. Each `deed_` phrase starts with a verb in its plain form.
    Fragment deed_rude(whom);
    /// An apology.
    Fragment deed_sorry(whom);
    /// A lie that has been found out, about a deed such as "taking the key".
    Fragment deed_lie(doing);
    /// A statement that is passed on in its own words.
    Fragment deed_said(words);
    /// A habit, such as "taking the key".
    Fragment deed_always(doing);
    /// What the character has only been told.
    Fragment deed_heard(teller, clause);
    /// The deeds of one person, in order.
    Fragment deed_and_then(deeds, last);
    /// The same deed a second time.
    Fragment deed_again(deed);
    /// Within the last 40 ticks.
    Fragment when_just_now();
    /// Within the last 300 ticks, in a world with no time of day.
    Fragment when_lately();
    /// Before that, or so long ago that the time has faded.
    Fragment when_long_ago();
    /// A part of today.
    Fragment when_today(part);
    /// The night of today.
    Fragment when_tonight();
    /// The night of yesterday.
    Fragment when_last_night();
    /// Any other part of yesterday.
    Fragment when_yesterday(part);
    /// Two days ago.
    Fragment when_two_days_ago();
    /// Three days ago or more.
    Fragment when_days_ago();
    /// The time of an occasion that is under way.
    Fragment when_now();
    /// A part of tomorrow.
    Fragment when_tomorrow(part);
    /// A part of the day after that.
    Fragment when_in_two_days(part);
    /// A part of a later day.
    Fragment when_in_days(days, part);
    /// What the host of an occasion does. Each `occasion_` phrase starts with a verb in its plain form.
    Fragment occasion_held(what, place);
    /// The same afterwards, if nobody is known to have come.
    Fragment occasion_planned(what, place);
    /// An invitation that is accepted.
    Fragment occasion_accepted(what);
    /// A guest's arrival, as the host tells it.
    Fragment occasion_came(what);
}

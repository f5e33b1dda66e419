//! A later turn of a conversation: one more message, with what became of the last reply.
//!
//! The transcript only grows, so that the provider can cache it. When it has no room left, the
//! conversation starts anew from a shorter first prompt, without the older look-ups.

use std::collections::BTreeSet;

use adl_config::{Loop, Prices};
use adl_dossier::{
    Again, AgainReason, Context, Coverage, Dossier, Entry, Exchange, Lookups, Patch, Prompt,
    Proposal, Span, Spend, Task,
};
use anyhow::Result;

use crate::allot::{Fitted, Section, Slot, allot, share_of};
use crate::blocks::{Block, Blocks, Cut};
use crate::stages::{self, Inputs};
use crate::untrusted::code;

/// The most that one turn adds, since every later turn pays for it again.
const LARGEST_MESSAGE: usize = 30_000;
/// Of the room beside the fixed text: what a message may take, and the least that one is cut to.
const MESSAGE_SHARE: f64 = 0.5;
const CUT_MESSAGE_SHARE: f64 = 0.25;
/// After a new start: all that is carried over, and the whole prompt if the task leaves that much.
const CARRIED_SHARE: f64 = 0.65;
const RESTART_SHARE: f64 = 0.75;
const TASK_SHARE: f64 = 0.35;
/// With less room, guessed files would crowd out the task itself.
const ROOM_FOR_FILES: usize = 8000;
/// Another task's first prompt must not lose much to the complaint about its reply.
const COMPLAINT_SHARE: f64 = 0.1;
/// What a chat template adds around one turn.
const TURN_FRAMING: usize = 12;

const LAST: &str =
    "This is the last turn. Give your final answer now; no request will be answered.";
const SOME_LEFT_OUT: &str = "Not all that you asked for had room. Ask for less at a time.";
const STARTED_ANEW: &str = "You have worked on this already. To make room, your earlier replies and \
    the older look-ups were dropped; ask again for what you still need.";

pub(crate) fn fit(inputs: &Inputs) -> Result<(Vec<Prompt>, Option<Coverage>)> {
    let (dossier, task) = (&inputs.run.dossier, inputs.model.task);
    let mut passes = Vec::new();
    for pass in dossier.passes()? {
        if continues(&pass, task)? {
            passes.push(pass);
        }
    }
    let Some(last) = passes.last() else { return stages::fit(inputs) };
    let turn = Turn {
        inputs,
        again: last.require("verdict-gate")?,
        before: last.exchange(task)?,
        built: dossier.last_built()?.map(|(patch, _)| patch),
        lookups: dossier.get_or_default()?,
        room: inputs.frame.budget.saturating_sub(inputs.frame.tokens_with(&[])),
        passes: &passes,
    };
    match turn.appended()? {
        Some(fitted) => Ok(fitted),
        None if task.writes_patch() && turn.is_answered() => turn.started_anew(),
        None => turn.asked_anew(),
    }
}

/// Whether this pass asked for another turn of this task.
fn continues(pass: &Dossier, task: Task) -> Result<bool> {
    let Some(again) = pass.get::<Again>()? else { return Ok(false) };
    let is_named =
        |prompt: &Prompt| prompt.task == Some(task) && again.prompts.contains(&prompt.id);
    Ok(match again.prompts.is_empty() {
        true => !task.is_extra(),
        false => pass.exchange(task)?.prompts.iter().any(is_named),
    })
}

struct Turn<'a> {
    inputs: &'a Inputs<'a>,
    /// This task's earlier turns.
    passes: &'a [Dossier],
    again: Again,
    before: Exchange,
    built: Option<Patch>,
    lookups: Lookups,
    /// What the fixed text leaves of the budget.
    room: usize,
}

impl Turn<'_> {
    /// False after an agent or a kept patch, which leave no conversation to go on with.
    fn is_answered(&self) -> bool {
        let Exchange { prompts, .. } = &self.before;
        let all_answered = prompts.iter().all(|prompt| self.before.reply_to(prompt).is_some());
        !self.inputs.plan.agent && !prompts.is_empty() && all_answered
    }

    /// `None` if a transcript has no room for the message.
    fn appended(&self) -> Result<Option<(Vec<Prompt>, Option<Coverage>)>> {
        let Inputs { run, frame, model, .. } = self.inputs;
        if !self.is_answered() {
            return Ok(None);
        }
        // The parts of a split review that have their answer stay as they are.
        let mut prompts = run.dossier.exchange(model.task)?.prompts;
        prompts.retain(|prompt| !self.before.prompts.iter().any(|it| prompt.is_after(it)));
        let mut coverage = self.before.coverage.clone();
        let most = share_of(self.room, MESSAGE_SHARE).min(LARGEST_MESSAGE);
        for before in &self.before.prompts {
            let reply = self.before.reply_to(before).map_or("", |reply| &reply.text);
            let used = before.tokens as usize + frame.tokenizer.count(reply) + TURN_FRAMING;
            let left = frame.budget.saturating_sub(used);
            let message = self.message(self.status(), left.min(most));
            let is_cut_short = left < share_of(self.room, CUT_MESSAGE_SHARE).min(most);
            if is_cut_short && !message.is_whole {
                return Ok(None);
            }
            let last = self.is_last(used + frame.tokenizer.count(&message.text))?;
            let user = ending(message.text, last);
            let tokens = used + frame.tokenizer.count(&user);
            if tokens > frame.budget {
                return Ok(None);
            }
            // A review's coverage is of the diff, which no look-up shows.
            if let Some(coverage) = coverage.as_mut().filter(|_| model.task.writes_patch()) {
                coverage.add(self.at_head(message.coverage)?);
            }
            prompts.push(Prompt {
                id: adl_text::digest([&before.id, reply, &user]),
                task: before.task,
                follows: Some(before.id.clone()),
                last,
                user,
                tokens: tokens as u64,
                paths: before.paths.clone(),
                ..Prompt::default()
            });
        }
        Ok(Some((prompts, coverage)))
    }

    /// The task again, the work so far, the newest look-ups that fit, and this turn's message.
    fn started_anew(&self) -> Result<(Vec<Prompt>, Option<Coverage>)> {
        let tokenizer = self.inputs.frame.tokenizer;
        let message =
            self.message(self.status(), share_of(self.room, MESSAGE_SHARE).min(LARGEST_MESSAGE));
        let carried = share_of(self.room, CARRIED_SHARE).min(2 * LARGEST_MESSAGE);
        let mut left =
            carried.saturating_sub(tokenizer.count(&message.text) + tokenizer.count(STARTED_ANEW));
        let mut told = format!("{STARTED_ANEW}\n");
        for fitted in allot(&self.work_so_far()?, left, tokenizer) {
            left = left.saturating_sub(tokenizer.count(&fitted.text));
            told += &fitted.text;
        }
        // What was looked up before the last edits may no longer be true.
        for pass in self.passes.iter().rev().take_while(|pass| !pass.has::<Patch>()) {
            for found in pass.get_or_default::<Lookups>()?.found {
                let older = found.fit(left, tokenizer);
                if older.is_whole
                    && !told.contains(&older.text)
                    && !message.text.contains(&older.text)
                {
                    left = left.saturating_sub(tokenizer.count(&older.text));
                    told += &older.text;
                }
            }
        }
        told += &format!("\n{}", message.text);

        let spare = share_of(self.room, RESTART_SHARE).saturating_sub(tokenizer.count(&told));
        let for_task = spare.max(share_of(self.room, TASK_SHARE));
        let context = self.context(for_task >= ROOM_FOR_FILES)?;
        let (prompts, mut coverage) = self.opening(context, self.room - for_task, &told, false)?;
        if let Some(coverage) = &mut coverage {
            coverage.add(self.before.coverage.clone().unwrap_or_default());
            coverage.add(self.at_head(message.coverage)?);
        }
        Ok((prompts, coverage))
    }

    /// The first prompt once more, with the reason. A model that wanted to look has to answer now.
    fn asked_anew(&self) -> Result<(Vec<Prompt>, Option<Coverage>)> {
        let Inputs { frame, context, .. } = self.inputs;
        let wanted_to_look = self.again.reason == AgainReason::MoreFiles;
        let told = match wanted_to_look {
            true => "There is no room for what you asked to see.".to_owned(),
            false => {
                let caption = "Your last answer was not used, and nothing of it was applied. Write a whole new one, given this:";
                let room = share_of(self.room, COMPLAINT_SHARE).max(self.room.min(400) / 2);
                self.complaint(caption).fit(room, frame.tokenizer).text
            }
        };
        self.opening(context.clone(), 0, &told, wanted_to_look)
    }

    /// First prompts that end with `told`, and leave at least `reserved` tokens to it.
    fn opening(
        &self,
        context: Context,
        reserved: usize,
        told: &str,
        is_last: bool,
    ) -> Result<(Vec<Prompt>, Option<Coverage>)> {
        let mut frame = self.inputs.frame.clone();
        let last = is_last || self.is_last(frame.budget)?;
        let told = format!("\n\n{}", ending(told.to_owned(), last));
        let tokens = frame.tokenizer.count(&told);
        frame.budget = frame.budget.saturating_sub(reserved.max(tokens + TURN_FRAMING));
        let (mut prompts, coverage) =
            stages::fit(&Inputs { frame: &frame, context, ..*self.inputs })?;
        for prompt in &mut prompts {
            prompt.user += &told;
            prompt.id = adl_text::digest([&prompt.system, &prompt.user]);
            let tokens = [&prompt.system, &prompt.user].map(|text| frame.tokenizer.count(text));
            (prompt.tokens, prompt.last) = ((tokens[0] + tokens[1]) as u64, last);
        }
        Ok((prompts, coverage))
    }

    fn status(&self) -> &'static str {
        let has_edited = self.passes.last().is_some_and(Dossier::has::<Patch>);
        match self.again.reason {
            AgainReason::MoreFiles if has_edited => "Your edits were made.",
            AgainReason::MoreFiles => "",
            AgainReason::MissedEdit => {
                "Nothing in your last reply was carried out. Send all of it again, corrected:"
            }
            AgainReason::Guardrail | AgainReason::RedChecks if self.built.is_some() => {
                "Your edits were made, but the result was not accepted. Put it right with further edits:"
            }
            _ => "Your last reply was not used. Write a whole new one, given this:",
        }
    }

    fn complaint(&self, caption: &str) -> Blocks {
        let body = match self.again.reason {
            AgainReason::MoreFiles => String::new(),
            _ => code(&self.again.feedback),
        };
        Blocks::even("", [Block::new(caption, body, Cut::Log)])
    }

    /// What became of the last reply, and the answers to its requests.
    fn message(&self, status: &str, room: usize) -> Fitted {
        let tokenizer = self.inputs.frame.tokenizer;
        let room = room
            .saturating_sub(tokenizer.count(LAST) + tokenizer.count(SOME_LEFT_OUT) + TURN_FRAMING);
        let slots =
            [Slot::new("", 0.5, self.complaint(status)), Slot::new("", 0.5, self.lookups.clone())];
        let mut message = Fitted { is_whole: true, ..Fitted::default() };
        for part in allot(&slots, room, tokenizer) {
            message.text += &part.text;
            message.is_whole &= part.is_whole;
            message.coverage.add(part.coverage);
        }
        if !message.is_whole && self.again.reason == AgainReason::MoreFiles {
            message.text += SOME_LEFT_OUT;
        }
        if message.text.trim().is_empty() {
            message.text = "Nothing can be looked up here.".into();
        }
        message
    }

    fn work_so_far(&self) -> Result<[Slot<'static>; 2]> {
        let mut said = String::new();
        for (number, pass) in (1..).zip(self.passes) {
            let Proposal { summary, requests, .. } = pass.get_or_default()?;
            let asked = if requests.is_empty() { String::new() } else { format!("({requests})") };
            let line = adl_text::wording::one_line(&format!("{number}. {summary} {asked}"));
            said += &format!("{}\n", adl_text::escape::clip(&line, 600));
        }
        let diff = self.built.iter().map(|patch| {
            let caption = "Your edits so far, which stay in place:";
            Block::new(caption, code(&String::from_utf8_lossy(&patch.diff.0)), Cut::Lines)
        });
        let turns = Block::new("Your turns so far:", code(&said), Cut::Log);
        Ok([
            Slot::new("", 0.6, Blocks::even("", diff)),
            Slot::new("", 0.4, Blocks::even("", [turns])),
        ])
    }

    /// The first prompt reads files at the head, so those that were edited since are only named.
    fn context(&self, has_room: bool) -> Result<Context> {
        let Inputs { run, context, .. } = self.inputs;
        let edited = self.built.as_ref().map(|it| run.repo.changed_paths(&it.base, &it.commit));
        let (edited, mut context) = (edited.transpose()?.unwrap_or_default(), context.clone());
        let named = context.files.extract_if(.., |file| !has_room || edited.contains(&file.path));
        let named: Vec<String> = named.map(|file| file.path).collect();
        context.paths.splice(..0, named);
        Ok(context)
    }

    /// Look-ups number the candidate's lines, and `coverage` those of the head.
    fn at_head(&self, mut seen: Coverage) -> Result<Coverage> {
        let Some(Patch { base, commit, .. }) = &self.built else { return Ok(seen) };
        let diff = self.inputs.run.repo.diff(base, commit)?;
        for file in adl_diff::parse(&diff)? {
            for excerpts in seen.excerpts.iter_mut().filter(|it| it.path == file.path()) {
                let end = excerpts.spans.iter().map(|span| span.end).max().unwrap_or(0);
                let lines = (1..=end).zip(file.origins());
                let lines = lines.filter(|(line, _)| excerpts.holds(*line));
                let at_head: BTreeSet<u32> = lines.filter_map(|(_, origin)| origin).collect();
                excerpts.spans = Span::joined(at_head.into_iter().map(Span::of_line));
            }
        }
        Ok(seen)
    }

    /// Whether the caps on turns, tokens or money may leave no turn after one of this size.
    fn is_last(&self, tokens: usize) -> Result<bool> {
        let Inputs { run, models, model, plan, frame, .. } = self.inputs;
        let next = (tokens + LARGEST_MESSAGE).min(frame.budget);
        let (input, output) = ((tokens + next) as u64, 2 * model.max_tokens);
        let cost_usd = run.load::<Prices>()?.of(&model.name).map_or(0.0, |price| {
            (input as f64 * price.cache_write.unwrap_or(price.input) + output as f64 * price.output)
                / 1e6
        });
        let spent = Spend::of(&run.dossier.get_or_default::<Vec<Entry>>()?);
        let at_worst = spent + Spend { tokens: input + output, cost_usd };
        Ok(self.passes.len() + 1 >= run.load::<Loop>()?.caps.turns as usize
            || plan.tokens_left.is_some_and(|left| at_worst.tokens > left)
            || at_worst.cost_usd > models.max_cost_usd)
    }
}

fn ending(text: String, is_last: bool) -> String {
    let text = text.trim();
    if is_last { format!("{text}\n\n{LAST}") } else { text.to_owned() }
}

use adl_runner::command;

fn main() -> std::process::ExitCode {
    adl_cli::main(&[
        adl_exec::sandbox::command_line,
        command::<adl_agent_run::Tool>,
        command::<adl_check_run::Tool>,
        command::<adl_conflict_merge::Tool>,
        command::<adl_diff_budget::Tool>,
        command::<adl_forge_call::Tool>,
        command::<adl_guardrail_check::Tool>,
        command::<adl_llm_call::Tool>,
        command::<adl_marker_parse::Tool>,
        command::<adl_patch_build::Tool>,
        command::<adl_prompt_fit::Tool>,
        command::<adl_repo_context::Tool>,
        command::<adl_repo_lookup::Tool>,
        command::<adl_report_render::Tool>,
        command::<adl_round_close::Tool>,
        command::<adl_round_plan::Tool>,
        command::<adl_run_stats::Tool>,
        command::<adl_verdict_gate::Tool>,
    ])
}

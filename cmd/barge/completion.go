package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/internal/shell"
)

// addCompletion adds the command that prints a shell's script, and says what the
// flags of the other commands take. Any flag that is not named here takes a file.
func addCompletion(root *cobra.Command) {
	oneOf := func(words ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
	}
	directory := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	flags := map[string]cobra.CompletionFunc{
		"data": directory, "socket-dir": directory, "set": completeSetting,
		"format": oneOf(shell.Formats...), "auth": oneOf("scram-sha-256", "trust"),
		"log-format": oneOf("text", "json"), "log-level": oneOf("debug", "info", "warn", "error"),
		"command": oneOf(), "url": oneOf(), "dbname": oneOf(), "username": oneOf(), "null": oneOf(), "listen": oneOf(), "port": oneOf(),
	}
	for _, cmd := range root.Commands() {
		if cmd.ValidArgsFunction == nil {
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		}
		for name, complete := range flags {
			// This fails for a flag that the command lacks.
			_ = cmd.RegisterFlagCompletionFunc(name, complete)
		}
	}
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Example = "  barge help sql"
		case "completion":
			// Only a command that can run has its arguments checked.
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
			cmd.Example = `  source <(barge completion bash)
  source <(barge completion zsh)
  barge completion fish | source
  barge completion powershell | Out-String | Invoke-Expression`
		}
	}
}

// completeWith gives flags of one command their words, ahead of what addCompletion would.
func completeWith(cmd *cobra.Command, words map[string][]string) {
	for name, list := range words {
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(list, cobra.ShellCompDirectiveNoFileComp))
	}
}

// completeSetting completes the name in name=value, and then the value.
func completeSetting(_ *cobra.Command, _ []string, typed string) (found []cobra.Completion, directive cobra.ShellCompDirective) {
	name, _, hasValue := strings.Cut(strings.ToLower(typed), "=")
	directive = cobra.ShellCompDirectiveNoFileComp
	for _, s := range session.Settable() {
		switch lower := strings.ToLower(s.Name); {
		case !hasValue && strings.HasPrefix(lower, name):
			found = append(found, cobra.CompletionWithDesc(lower+"=", s.Description))
			directive |= cobra.ShellCompDirectiveNoSpace
		case hasValue && lower == name:
			for _, value := range s.Options {
				found = append(found, lower+"="+value)
			}
		}
	}
	return found, directive
}

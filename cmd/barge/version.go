package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// releaseVersion is set by the linker, for internal/release.
var releaseVersion string

// version is the release's, or else the module's, which the go command derives from a tag or a commit.
func version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and what it was built from",
		Example: "  barge version\n  barge --version           # the first line only",
		Args:    cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			out := cmd.OutOrStdout()
			fmt.Fprintf(out, "barge %s\nbuilt with: %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			info, ok := debug.ReadBuildInfo()
			if !ok {
				return
			}
			labels := map[string]string{"vcs.revision": "commit", "vcs.time": "committed", "vcs.modified": "modified"}
			for _, s := range info.Settings {
				if label, ok := labels[s.Key]; ok {
					fmt.Fprintf(out, "%s: %s\n", label, s.Value)
				}
			}
		},
	}
}

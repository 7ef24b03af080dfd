package main

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skillstate/skillstate/cmd/skillstate/internal/runconfig"
)

func reportCommand() *cobra.Command {
	var configFile, format string
	formats := []string{"json", "md", "text"}
	cmd := &cobra.Command{
		Use:     "report",
		Short:   "Show the report of the last run",
		Example: "  skillstate report --format text\n  skillstate report --format md > report.md",
		Args:    cobra.NoArgs,
		RunE: action(func(*cobra.Command, []string) error {
			if !slices.Contains(formats, format) {
				return usagef("--format is %q; use json, md or text", format)
			}
			config, err := runconfig.Load(configFile)
			if err != nil {
				return err
			}
			r, text, err := readReport(config.ReportPath)
			switch {
			case errors.Is(err, fs.ErrNotExist):
				return fmt.Errorf("there is no report at %s; `skillstate run` writes one", config.ReportPath)
			case err != nil:
				return err
			case format == "md":
				text = []byte(r.Markdown())
			case format == "text":
				text = []byte(r.Dashboard())
			}
			_, err = stdout.Write(text)
			return err
		}),
	}
	addConfigFlag(cmd, &configFile)
	cmd.Flags().StringVar(&format, "format", "json", "`FORMAT`: json, md or text")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// Package specform asks the questions of `spec new` on a terminal. Start with [New].
package specform

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"strings"

	"charm.land/bubbles/v2/viewport"
	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"

	"github.com/skillstate/skillstate/internal/wizard"
)

var errCancelled = errors.New("cancelled; nothing was written")

// somethingElse is the choice that leads to a typed answer.
const somethingElse = "\x00"

// Form asks the open questions of `spec new`, shows the config and asks whether to
// write it. It is one program from first to last, because a program that ends takes
// the keys that it has read ahead with it.
type Form struct {
	name      string
	flags     map[string]string
	questions []*openQuestion
	confirm   *huh.Confirm
	confirmed bool

	form        *huh.Form
	confirmPage *huh.Group
	preview     viewport.Model
}

type openQuestion struct {
	id, chosen, typed string
	choice            huh.Field
	// input is nil if the question takes no typed answer.
	input huh.Field
}

func (q *openQuestion) isTyped() bool { return q.chosen == somethingElse }

func (q *openQuestion) answer() string {
	if q.isTyped() {
		return q.typed
	}
	return q.chosen
}

// New makes the form for the questions that flags leaves open. file is where the config will go.
func New(name, file string, flags map[string]string, open []wizard.Question) *Form {
	f := &Form{name: name, flags: flags, confirmed: true, preview: viewport.New()}
	var pages []*huh.Group
	for i, question := range open {
		q := &openQuestion{id: question.ID}
		f.questions = append(f.questions, q)
		// Later answers are left out: after going back, they may clash until they are asked again.
		validate := func(answer string) error {
			if answer == somethingElse {
				return nil
			}
			answers := f.answers(f.questions[:i])
			answers[q.id] = answer
			_, err := wizard.Build(name, answers)
			return err
		}
		var options []huh.Option[string]
		for _, option := range question.Options {
			options = append(options, huh.NewOption(fmt.Sprintf("%-15s %s", option.Label, option.Description), option.Label))
		}
		if question.Typed != "" {
			options = append(options, huh.NewOption("something else…", somethingElse))
			q.input = huh.NewInput().Title(question.Question).Description(question.Typed).Value(&q.typed).Validate(validate)
		}
		q.choice = huh.NewSelect[string]().Title(question.Question).Options(options...).Value(&q.chosen).Validate(validate)
		pages = append(pages, huh.NewGroup(q.choice))
		if q.input != nil {
			pages = append(pages, huh.NewGroup(q.input).WithHideFunc(func() bool { return !q.isTyped() }))
		}
	}
	f.confirm = huh.NewConfirm().Title("Write " + file + "?").Value(&f.confirmed)
	f.confirmPage = huh.NewGroup(f.confirm)
	f.form = huh.NewForm(append(pages, f.confirmPage)...)
	f.form.SubmitCmd, f.form.CancelCmd = tea.Quit, tea.Quit
	f.preview.SoftWrap = true
	return f
}

func (f *Form) answers(questions []*openQuestion) map[string]string {
	answers := maps.Clone(f.flags)
	for _, q := range questions {
		answers[q.id] = q.answer()
	}
	return answers
}

func (f *Form) config() ([]byte, error) { return wizard.Build(f.name, f.answers(f.questions)) }

// Run gives show the config once the questions are answered, and returns it if it is to be written.
func (f *Form) Run(show func(config []byte) error, options ...tea.ProgramOption) ([]byte, error) {
	dumb := os.Getenv("TERM") == "dumb"
	ask := func() error { return f.askOnScreen(options) }
	if dumb {
		ask = f.askByLine
	}
	if err := ask(); err != nil {
		return nil, err
	}
	config, err := f.config()
	if err != nil {
		return nil, err
	}
	_ = show(config)
	if dumb {
		if err := f.confirm.RunAccessible(os.Stderr, os.Stdin); err != nil {
			return nil, err
		}
	}
	if !f.confirmed {
		return nil, errCancelled
	}
	return config, nil
}

func (f *Form) askOnScreen(options []tea.ProgramOption) error {
	_, err := tea.NewProgram(f, append(options, tea.WithOutput(os.Stderr))...).Run()
	if errors.Is(err, tea.ErrInterrupted) || (err == nil && f.form.State != huh.StateCompleted) {
		return errCancelled
	}
	return err
}

// askByLine stands in for huh's own mode for dumb terminals, which asks hidden groups too.
func (f *Form) askByLine() error {
	for _, q := range f.questions {
		err := q.choice.RunAccessible(os.Stderr, os.Stdin)
		if err == nil && q.isTyped() {
			err = q.input.RunAccessible(os.Stderr, os.Stdin)
		}
		if err != nil {
			return err
		}
		fmt.Fprintln(os.Stderr)
	}
	return nil
}

// Init starts the first page.
func (f *Form) Init() tea.Cmd { return f.form.Init() }

// Update takes a key or a new size.
func (f *Form) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	// Until the form has started, the terminal turns Enter into a line feed, which huh takes for "down".
	if key, ok := msg.(tea.KeyPressMsg); ok && key.String() == "ctrl+j" {
		msg = tea.KeyPressMsg{Code: tea.KeyEnter}
	}
	_, cmd := f.form.Update(msg)
	// huh turns the page through commands that run in the background, so the next keys would
	// still reach the old page. Each page has one field, and is turned here at once.
	switch {
	case sameCommand(cmd, huh.NextField):
		cmd = f.form.NextGroup()
		if f.isConfirming() {
			config, _ := f.config() // Each answer was checked on the way here.
			f.preview.SetContent(strings.TrimSpace(string(config)))
			f.preview.GotoTop()
		}
	case sameCommand(cmd, huh.PrevField):
		cmd = f.form.PrevGroup()
	case f.isConfirming():
		f.preview, _ = f.preview.Update(msg)
	}
	if size, ok := msg.(tea.WindowSizeMsg); ok {
		// huh has just made every page as high as the highest.
		const confirmHeight, otherLines = 4, 3
		f.confirmPage.WithHeight(confirmHeight)
		f.preview.SetWidth(size.Width)
		f.preview.SetHeight(max(size.Height-confirmHeight-otherLines, 1))
	}
	return f, cmd
}

// sameCommand compares without running, for a command may wait, as the cursor's blink does.
func sameCommand(a, b tea.Cmd) bool {
	return reflect.ValueOf(a).Pointer() == reflect.ValueOf(b).Pointer()
}

func (f *Form) isConfirming() bool {
	return f.form.State == huh.StateNormal && f.form.GetFocusedField() == huh.Field(f.confirm)
}

// View draws the page, and above the last one the config.
func (f *Form) View() tea.View {
	if !f.isConfirming() {
		return tea.NewView(f.form.View())
	}
	hint := ""
	if !f.preview.AtTop() || !f.preview.AtBottom() {
		hint = fmt.Sprintf("(%.0f%%; ↑/↓ to scroll)", 100*f.preview.ScrollPercent())
	}
	return tea.NewView(f.preview.View() + "\n" + hint + "\n" + f.form.View())
}

package model

import "slices"

// The rules of docs/reference/tasks.md, with no disk.

type work struct {
	// id is "" until the store has shown it.
	id       string
	log      []string
	goal     string
	finished bool
	isSkill  bool
	// logWriters wrote log, and goalWriter the goal.
	logWriters []*session
	goalWriter *session
	// goesWith is the session that invoked it, unless that has been forked since.
	goesWith   *session
	replacedBy *work
}

type checkout struct {
	dir  string
	main *work
}

type binding struct {
	work *work
	how  string
}

type session struct {
	id       string
	process  int
	at       *checkout
	bindings []binding
	forkOf   *session
}

func (w *work) present() *work {
	for w.replacedBy != nil {
		w = w.replacedBy
	}
	return w
}

func (s *session) top() binding {
	if len(s.bindings) == 0 {
		return binding{}
	}
	last := s.bindings[len(s.bindings)-1]
	return binding{last.work.present(), last.how}
}

func (s *session) keep(stays func(binding) bool) {
	s.bindings = slices.DeleteFunc(slices.Clone(s.bindings), func(b binding) bool { return !stays(b) })
}

func (s *session) enter(w *work, how string) {
	s.keep(func(b binding) bool { return b.work.present() != w })
	s.bindings = append(s.bindings, binding{w, how})
}

func (s *session) leaveFinished() {
	s.keep(func(b binding) bool { return !b.work.present().finished })
	for i, b := range s.bindings {
		s.bindings[i].work = b.work.present()
	}
}

func (s *session) dropUnwritten() {
	s.keep(func(b binding) bool { return b.work.goesWith != s || len(b.work.log) > 0 })
}

func (s *session) isOrForks(other *session) bool {
	return s != nil && (s == other || s.forkOf.isOrForks(other))
}

func (s *session) prompted() {
	if top := s.top(); top.work != nil && top.work.finished && top.how == "named" && top.work != s.at.main {
		top.work.finished = false
	} else if top.work != nil && top.work.finished {
		s.leaveFinished()
	}
}

func (s *session) invoked() {
	if top := s.top().work; top == nil || top.goesWith != s || len(top.log) > 0 {
		s.dropUnwritten()
		s.enter(&work{isSkill: true, goesWith: s}, "invoked")
	}
}

// target is the work that a patch reaches, which may be new, and whether that is then the checkout's main.
func (s *session) target(name string, named map[string]*work, byModel bool) (w *work, isMain bool) {
	top, main := s.top().work, s.at.main
	switch {
	case name == "" && top != nil:
		return top, false
	case name == "" || name == "main":
		isOnIt := slices.ContainsFunc(s.bindings, func(b binding) bool { return b.work == main })
		if main == nil || (main.finished && !isOnIt) {
			main = &work{}
		}
		return main, true
	case named[name] != nil:
		return named[name], false
	case byModel && top != nil && top.isSkill && !top.finished && len(top.log) == 0:
		return top, false
	}
	return &work{isSkill: byModel && top != nil && top.isSkill && !top.finished}, false
}

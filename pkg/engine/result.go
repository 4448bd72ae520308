package engine

// Result is the engine's answer to one request.
type Result struct {
	// Patch is the verified JSON Patch, or nil if nothing changes.
	Patch []byte
	// Object is the object as Patch leaves it, or nil if nothing changes.
	Object []byte
	// Denial, if not empty, is why the request must be refused.
	Denial string
	// Warnings are for whoever made the request. Each is one line.
	Warnings []string
	// Trace has an entry for each rule that matched, in the order that rules
	// run. With Options.Explain it has one for every rule.
	Trace []RuleTrace
	// Withdrawn has the earlier edits in the request's object that no rule makes any more.
	Withdrawn []Withdrawn
	// Differences is set only with Options.Preview.
	Differences []Difference
	// LaterPass is set only with Options.Explain, and only if one pass would have given another result.
	LaterPass *LaterPass
	// Fault is set if kubegraft itself went wrong. If that was in one rule's
	// work, the rule has failed and Patch still has the edits of the others.
	Fault *Fault
	// GenerateName is the object's metadata.generateName, which is all that
	// tells a new Pod of a controller from the others.
	GenerateName string
}

// RuleTrace says what one rule did.
type RuleTrace struct {
	Rule    string
	Outcome Outcome
	// Reason says why the rule was Skipped or Failed. A failure may quote the request's object,
	// unless that is a Secret, so show it to whoever made the request and keep it out of logs.
	// With Options.Explain it also tells of a rule that the object names, and that allows no opting out.
	Reason string
	// Cause says why the rule Failed, with nothing of the object's contents. It is safe to log.
	Cause string
	// Paths are what the rule changed, or would change if Audited, in the path
	// syntax of rules. They hold map keys and the identities of list items.
	Paths []string
	// Held are the edits that a guard took back. An Applied rule can have some too.
	Held []Hold
	// StoodBack are the defaults that were left out, to keep the object valid or
	// because it has their setting in another spelling.
	StoodBack []StoodBack
}

// Withdrawn is an earlier edit that the patch takes out, or would but for a guard.
type Withdrawn struct {
	// Rule is the name in the object's record, which anybody may have written. There need be no such rule.
	Rule string
	Path string
	// HeldBy is the guard that keeps the edit in the object, or "".
	HeldBy Guard
}

// Difference is a leaf or a list item of the request's object that is not as a rule would have it.
// A value that differs because of several rules has one for each.
type Difference struct {
	Rule string
	// Withdrawn is set if the rule made an edit there earlier, and no longer does. There need be no such rule any more.
	Withdrawn bool
	Path      string
	// From and To are JSON, or nil for no value. They may be a Secret's.
	From, To []byte
	// HeldBy is the guard that keeps the value as it is, or "".
	HeldBy Guard
}

// LaterPass is what the second pass did to the result of the first. It tells of the rules as
// they are written: before a guard holds an edit, a default stands back or a rule is dropped.
type LaterPass struct {
	// Rule changed the value at Path.
	Rule, Path string
	// NeverSettles is set if the last pass still changed the object.
	NeverSettles bool
	// Failure is set in place of Path if Rule failed on its own edits. It may quote the object.
	Failure string
}

// StoodBack is a leaf or a list item that a default left out.
type StoodBack struct {
	Path string
	// Reason may quote the object, as that of a failure may.
	Reason string
}

// Outcome sums up what a rule did to one object.
type Outcome string

// The outcomes of a rule.
const (
	Skipped   Outcome = "skipped"   // It did not match.
	Unchanged Outcome = "unchanged" // It matched and had nothing to change.
	Applied   Outcome = "applied"   // The patch holds edits of its own.
	Audited   Outcome = "audited"   // It is in Audit mode and would change something.
	Guarded   Outcome = "guarded"   // Guards took back every edit.
	Failed    Outcome = "failed"    // It failed, and all its edits were dropped.
)

// Hold is an edit that a guard took back.
type Hold struct {
	Guard Guard
	Path  string
}

// Guard names a reason to take back an edit.
type Guard string

// The guards that take back edits.
const (
	GuardFrozen    Guard = "frozen"    // The API server would refuse the update.
	GuardRollout   Guard = "rollout"   // The update would restart pods that it otherwise leaves running.
	GuardOptedOut  Guard = "opted-out" // The pod template has the label that opts out.
	GuardSkip      Guard = "skip"      // It is in v1alpha1.SkipAnnotation, which is the user's alone to write.
	GuardOwned     Guard = "owned"     // A controller owns the workload's pod template.
	GuardClaimed   Guard = "claimed"   // The object's controller would no longer recognise it.
	GuardStarted   Guard = "started"   // It would cut short a Job or a Pod that is at work.
	GuardDependent Guard = "dependent" // It would not be valid without an edit that another guard took back.
)

// Fault is a failure of kubegraft rather than of a rule.
type Fault struct {
	Kind FaultKind
	// Detail is safe to log: it holds nothing of the object's contents.
	Detail string
}

// FaultKind says what went wrong.
type FaultKind string

// The kinds of Fault.
const (
	FaultVerification FaultKind = "verification" // The patch did not survive its replay.
	FaultPanic        FaultKind = "panic"        // A panic was recovered.
)

package diagnose

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/cluster/settings"
	"github.com/headroom/headroom/internal/display"
)

// permission is what the ACLs of a leaf and of its ancestors say of one user.
type permission struct {
	isNamed bool
	groups  []string // whose members may submit; no answer shows who those are
}

func (s *situation) permission() (p permission) {
	for _, l := range s.levels {
		for _, acl := range []settings.ACL{l.Submitters, l.Administrators} {
			p.isNamed = p.isNamed || acl.Names(s.user)
			p.groups = append(p.groups, acl.Groups...)
		}
	}
	slices.Sort(p.groups)
	p.groups = slices.Compact(p.groups)
	return p
}

// checksACLs also holds if an answer shows them at work. /scheduler lists them whether they are on or not.
func (c *Cluster) checksACLs() bool { return c.settings.ChecksACLs || c.showsACLsAtWork }

func (s *situation) isNotAllowed() bool {
	if s.stage != submitted || !s.checksACLs() {
		return false
	}
	p := s.permission()
	return !p.isNamed && (len(p.groups) == 0 || s.rejectedFor == NotAllowed && s.rejected)
}

func (s *situation) whyNotAllowed() string {
	return fmt.Sprintf("%s may not submit to %s: neither %s nor %s allows it, there or in a parent.",
		s.user, s.leaf.Path, settings.SubmitSetting, settings.AdministerSetting)
}

func (s *situation) allowUser() remedy {
	return remedy{changes: []change{{s.key(settings.SubmitSetting), s.leaf.Submitters.With(s.user)}}}
}

// uncheckedPermission is empty if the ACLs are known to let the user in.
func (s *situation) uncheckedPermission() string {
	p := s.permission()
	isOff := !s.checksACLs() && (!s.state.ShowsUsage() || s.settings.Knows(settings.ACLKey))
	switch {
	case s.stage != submitted || p.isNamed || isOff:
		return ""
	case len(p.groups) > 0:
		return fmt.Sprintf("whether %s is in one of the groups that the queue's ACLs name, %s", s.user, display.List(p.groups))
	}
	return fmt.Sprintf("whether %s is on, in which case %s may not submit (give yarn-site.xml)", settings.ACLKey, s.user)
}

// hiddenByACLs says whose login would show what an answer lacks.
func hiddenByACLs(user string) string {
	return fmt.Sprintf("ACLs hide its requests and its diagnostics from the login that fetched /apps. "+
		"That of %s, or of an administrator of the queue, would show them.", user)
}

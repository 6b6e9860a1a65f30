package wire

import (
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/schedule"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/sdk/internal/pb"
)

func FromExploration(setup replay.Setup, e op.Exploration) *pb.Exploration {
	return &pb.Exploration{
		Setup: FromSetup(setup), Program: FromProgram(e.Program), FirstSeed: e.FirstSeed, Schedules: int64(e.Schedules),
		Traced: e.Traced, AgingStart: int64(e.Aging.Start), AgingEnd: int64(e.Aging.End), AgingTimes: int64(e.Aging.Times),
	}
}

func ToExploration(m *pb.Exploration) (replay.Setup, op.Exploration) {
	return ToSetup(m.GetSetup()), op.Exploration{
		Program: ToProgram(m.GetProgram()), FirstSeed: m.GetFirstSeed(), Schedules: int(m.GetSchedules()),
		Traced: m.GetTraced(),
		Aging:  op.Aging{Start: int(m.GetAgingStart()), End: int(m.GetAgingEnd()), Times: int(m.GetAgingTimes())},
	}
}

func FromExplored(e op.Explored) *pb.Outcomes {
	return &pb.Outcomes{
		Outcomes: each(e.Outcomes, fromOutcome), Marks: e.Marks, Outsiders: each(e.Outsiders, validText),
		Lingering: int64(e.Lingering),
	}
}

func fromOutcome(o op.Outcome) *pb.Outcomes_Outcome {
	m := &pb.Outcomes_Outcome{Seed: o.Seed, History: FromHistory(o.History)}
	m.Switches = each(o.Switches, func(s schedule.Switch) *pb.Outcomes_Switch {
		return &pb.Outcomes_Switch{
			Thread: int64(s.Thread), Tick: s.Tick, Blocked: s.Blocked, Site: validText(s.Site), Origin: validText(s.Origin),
		}
	})
	if f := o.Failure; f != nil {
		m.Failure, m.Message, m.Dump = pb.Outcomes_Failure(f.Kind), validText(f.Message), validText(f.Dump)
	}
	return m
}

// ToExplored returns an error unless each outcome has one result for each operation of the program.
func ToExplored(message *pb.Outcomes, program *op.Program) (e op.Explored, err error) {
	e = op.Explored{Marks: message.GetMarks(), Outsiders: message.GetOutsiders(), Lingering: int(message.GetLingering())}
	for _, m := range message.GetOutcomes() {
		o := op.Outcome{Seed: m.GetSeed()}
		if o.History, err = ToHistory(m.GetHistory(), program); err != nil {
			return op.Explored{}, err
		}
		o.Switches = each(m.GetSwitches(), func(s *pb.Outcomes_Switch) schedule.Switch {
			return schedule.Switch{
				Thread: int(s.GetThread()), Tick: s.GetTick(), Blocked: s.GetBlocked(), Site: s.GetSite(), Origin: s.GetOrigin(),
			}
		})
		if m.GetFailure() != pb.Outcomes_NONE {
			o.Failure = &schedule.Failure{
				Kind:    schedule.FailureKind(m.GetFailure()),
				Message: m.GetMessage(),
				Dump:    m.GetDump(),
			}
		}
		e.Outcomes = append(e.Outcomes, o)
	}
	return e, nil
}

package wire

import (
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/sdk/internal/pb"
)

func FromDeclaration(d replay.Declaration) *pb.Declaration {
	return &pb.Declaration{
		Name: d.Name, Runtime: d.Runtime, Lacks: d.Lacks, ExtraWarmup: int64(d.ExtraWarmup),
		Offers: d.OptIns(), Simulator: int64(d.Simulator),
		Guarantee: pb.Declaration_Guarantee(d.Promise.Guarantee), Deadline: int64(d.Promise.Deadline),
		Slack: d.Promise.Slack, ExactDecisions: d.Promise.ExactDecisions, AtomicDecisions: d.Promise.AtomicDecisions,
		WholeLimits: d.Promise.WholeLimits, Nodes: pb.Declaration_Nodes(d.Promise.Nodes),
		DeadlinePerUser: int64(d.Promise.DeadlinePerUser),
		Options: each(d.Options, func(o replay.Option) *pb.Declaration_Option {
			return &pb.Declaration_Option{Name: o.Name, Value: o.Value, Usage: o.Usage}
		}),
	}
}

// ToDeclaration refuses a promise that cannot be checked.
func ToDeclaration(m *pb.Declaration) (replay.Declaration, error) {
	d := replay.Declaration{
		Name: m.GetName(), Runtime: m.GetRuntime(), Lacks: m.GetLacks(), ExtraWarmup: time.Duration(m.GetExtraWarmup()),
		Simulator: int(m.GetSimulator()),
		Promise: capacity.Promise{
			Guarantee: capacity.Guarantee(m.GetGuarantee()), Deadline: time.Duration(m.GetDeadline()),
			Slack: m.GetSlack(), ExactDecisions: m.GetExactDecisions(), AtomicDecisions: m.GetAtomicDecisions(),
			WholeLimits: m.GetWholeLimits(), Nodes: capacity.NodePromise(m.GetNodes()),
			DeadlinePerUser: time.Duration(m.GetDeadlinePerUser()),
		},
		Options: each(m.GetOptions(), func(o *pb.Declaration_Option) replay.Option {
			return replay.Option{Name: o.GetName(), Value: o.GetValue(), Usage: o.GetUsage()}
		}),
	}
	if _, known := pb.Declaration_Nodes_name[int32(m.GetNodes())]; !known {
		return d, fmt.Errorf("it declares the unknown promise %d about its nodes", m.GetNodes())
	}
	_, known := pb.Declaration_Guarantee_name[int32(m.GetGuarantee())]
	if p := d.Promise; !known || p.Deadline < 0 || !(p.Slack >= 0 && p.Slack <= 1) || d.ExtraWarmup < 0 {
		return d, fmt.Errorf("it declares promise %d, deadline %v, slack %v and extra warm-up %v",
			m.GetGuarantee(), p.Deadline, p.Slack, d.ExtraWarmup)
	}
	if each := d.Promise.DeadlinePerUser; each < 0 || each > time.Second || each > 0 && d.Promise.Deadline == 0 {
		return d, fmt.Errorf("it declares %v of deadline for each user, which must be from 0 to 1s, and needs a deadline", each)
	}
	return d.WithOptIns(m.GetOffers()), nil
}

func FromSetup(s replay.Setup) *pb.Setup {
	return &pb.Setup{
		Queues: each(s.Queues, fromQueue), VirtualClock: s.VirtualClock, Patience: int64(s.Patience), Paired: s.Paired,
		MaxAllocation: fromResource(s.Cluster.MaxAllocation), RegistrationWait: int64(s.Cluster.RegistrationWait),
	}
}

func ToSetup(m *pb.Setup) replay.Setup {
	return replay.Setup{
		Queues: each(m.GetQueues(), toQueue), VirtualClock: m.GetVirtualClock(), Patience: time.Duration(m.GetPatience()),
		Paired: m.GetPaired(),
		Cluster: capacity.Cluster{
			MaxAllocation: toResource(m.GetMaxAllocation()), RegistrationWait: time.Duration(m.GetRegistrationWait()),
		},
	}
}

// FromError returns the status that stands for a subject's error.
func FromError(err error) error {
	if fault, ok := errors.AsType[*replay.Fault](err); ok {
		// A status's details travel in a header, which must stay small, so the dump is cut to 256 KiB.
		dump := fault.Dump[:min(len(fault.Dump), 256<<10)]
		detailed, err := status.New(codes.Aborted, fault.Error()).
			WithDetails(&pb.Fault{Kind: string(fault.Kind), Message: validText(fault.Message), Dump: validText(dump)})
		return errors.Join(err, detailed.Err())
	}
	if refusal, ok := errors.AsType[*replay.RefusedError](err); ok {
		return status.Error(codes.FailedPrecondition, refusal.Message)
	}
	return err
}

func validText(text string) string { return string([]rune(text)) }

// ToError undoes FromError, and returns any other error as it is.
func ToError(err error) error {
	switch s := status.Convert(err); s.Code() {
	case codes.FailedPrecondition:
		return &replay.RefusedError{Message: s.Message()}
	case codes.Aborted:
		for _, detail := range s.Details() {
			if m, ok := detail.(*pb.Fault); ok {
				return &replay.Fault{Kind: replay.FaultKind(m.GetKind()), Message: m.GetMessage(), Dump: m.GetDump()}
			}
		}
	}
	return err
}

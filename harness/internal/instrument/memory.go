package instrument

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// splitAssignment adds a point at which the scheduler may switch threads, just before a field or an element is
// assigned. That finds a lock that is missing, or is held only for reading.
func (e *editor) splitAssignment(a *ast.AssignStmt) {
	switch {
	case a.Tok == token.DEFINE || len(a.Lhs) != len(a.Rhs):
	case a.Tok != token.ASSIGN:
		e.splitUpdate(a, a.Lhs[0], strings.TrimSuffix(a.Tok.String(), "="), e.text(a.Rhs[0]))
	case e.isShared(a.Lhs[0]) && e.hasOwnType(a.Rhs[0]):
		e.set(a.Rhs[0], "%s.Computed(%s)", control, e.text(a.Rhs[0]))
	}
}

// splitUpdate turns "x.f++" and the like into a load, a point at which the scheduler may switch threads, and a
// store.
func (e *editor) splitUpdate(update ast.Stmt, target ast.Expr, operator, operand string) {
	mayRepeat := !strings.ContainsAny(e.original(target.Pos(), target.End()), "(<\n")
	if e.isShared(target) && mayRepeat {
		e.set(update, "%s = %s.Computed(%[1]s %[3]s (%[4]s))", e.text(target), control, operator, operand)
	}
}

// isShared reports whether a target could be memory that other threads see. A
// downloaded library is left to the race detector.
func (e *editor) isShared(target ast.Expr) bool {
	_, isVariable := target.(*ast.Ident)
	return !isVariable && !e.pkg.Module.downloaded()
}

// hasOwnType reports whether a value would keep its type as the argument of a
// generic function. One that takes its type from where it is assigned would not.
func (e *editor) hasOwnType(value ast.Expr) bool {
	switch value := ast.Unparen(value).(type) {
	case *ast.CallExpr:
		return e.info.Types[value].Type != nil && e.info.Types[value].Value == nil
	case *ast.BinaryExpr:
		return (value.Op == token.ADD || value.Op == token.SUB) && (e.hasOwnType(value.X) || e.hasOwnType(value.Y))
	case *ast.SelectorExpr:
		_, isField := e.info.Uses[value.Sel].(*types.Var)
		return isField
	case *ast.Ident:
		_, isVariable := e.info.Uses[value].(*types.Var)
		return isVariable
	}
	return false
}

// noteKeys records each pointer, channel or interface that becomes the key of a map. Addresses differ from run to
// run, so a loop over the map needs that record to have a repeatable order.
func (e *editor) noteKeys(a *ast.AssignStmt) {
	for _, target := range a.Lhs {
		element, isElement := target.(*ast.IndexExpr)
		if !isElement {
			continue
		}
		_, isMap := e.core(element.X).(*types.Map)
		switch e.core(element.Index).(type) {
		case *types.Pointer, *types.Chan, *types.Interface:
			if isMap && !e.info.Types[element.Index].IsNil() {
				e.set(element.Index, "%s.Keyed(%s)", control, e.text(element.Index))
			}
		}
	}
}

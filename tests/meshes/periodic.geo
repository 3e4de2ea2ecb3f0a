// With dim 3, the unit cube, periodic in x. With dim 2, a sixth of a ring, periodic by a turn.
DefineConstant[ dim = 3 ];
SetFactory("OpenCASCADE");
If (dim == 3)
  Box(1) = {0, 0, 0, 1, 1, 1};
  Periodic Surface{2} = {1} Translate{1, 0, 0};
  Physical Volume("body") = {1};
  Physical Surface("walls") = {3, 4};
  Physical Surface("ends") = {1, 2};
  MeshSize{:} = 1;
Else
  Point(1) = {0, 0, 0}; Point(2) = {1, 0, 0}; Point(3) = {2, 0, 0};
  Point(4) = {1, Sqrt(3), 0}; Point(5) = {0.5, Sqrt(3) / 2, 0};
  Line(1) = {2, 3}; Circle(2) = {3, 1, 4}; Line(3) = {5, 4}; Circle(4) = {2, 1, 5};
  Curve Loop(1) = {1, 2, -3, -4}; Plane Surface(1) = {1};
  Periodic Curve{3} = {1} Rotate{{0, 0, 1}, {0, 0, 0}, Pi / 3};
  Physical Surface("body") = {1};
  Physical Curve("inner") = {4};
  Physical Curve("outer") = {2};
  Physical Curve("cuts") = {1, 3};
  MeshSize{:} = 0.4;
EndIf

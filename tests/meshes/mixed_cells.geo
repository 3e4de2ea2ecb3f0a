// A hexahedron, two prisms, a pyramid and tetrahedra, straight and skewed, that meet face to face.
Point(1) = {0, 0, 0}; Point(2) = {2, 0.2, 0}; Point(3) = {2.3, 1.5, 0}; Point(4) = {0.1, 1, 0};
Point(5) = {3.5, 0.3, 0}; Point(6) = {3.6, 1.4, 0};
Line(1) = {1, 2}; Line(2) = {2, 3}; Line(3) = {3, 4}; Line(4) = {4, 1};
Line(5) = {2, 5}; Line(6) = {5, 6}; Line(7) = {6, 3};
Curve Loop(1) = {1, 2, 3, 4}; Plane Surface(1) = {1};
Curve Loop(2) = {5, 6, 7, -2}; Plane Surface(2) = {2};
Transfinite Curve{1:7} = 2; Transfinite Surface{1, 2}; Recombine Surface{1};
layer[] = Extrude {0.3, 0.4, 1.1} { Surface{1, 2}; Layers{1}; Recombine; };
below[] = Extrude {0.1, 0, -1.5} { Surface{1}; };
Transfinite Curve{:} = 2;
Physical Volume("layer", 1) = {layer[1], layer[7]};
DefineConstant[ with_below = 1 ];
If (with_below) Physical Volume("below", 2) = {below[1]}; EndIf
Physical Surface("floor", 3) = {1, 2};
Physical Curve("edge", 4) = {1};
Mesh.MeshSizeMin = 100;
Mesh.SecondOrderLinear = 1;

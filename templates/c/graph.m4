<|
An op's formula as a vf_graph, for back ends. It reads vfm_graph.

vfm_node_member(NAME)          ", .NAME = VALUE" of vfm_node, if it has that
vfm_graph_list(NAME, TYPE, ITEM)  the member NAME, an array in which ITEM spells each vfm_item
|>
m4_define(<|vfm_node_member|>, <|vfm_if(vfm_item($1), <|, .$1 = vfm_item($1)|>)|>)

m4_define(<|vfm_node_entry|>,
<|{vfm_item(enumerators, kind), vfm_item(enumerators, type)m4_dnl
vfm_if(vfm_item(function), <|, vfm_item(enumerators, function)|>)m4_dnl
vfm_node_member(a)vfm_node_member(b)vfm_node_member(c)vfm_node_member(index)m4_dnl
vfm_node_member(place_count)vfm_node_member(over), .axes = vfm_item(axes)}|>)

m4_define(<|vfm_graph_list|>,
<|vfm_if(vfm_graph($1), <|    .$1 = (const $2[]){
vfm_each(item, vfm_graph($1), <|        $3,
|>)    },
|>)m4_dnl|>)

m4_define(<|vfm_graph_table|>,
<|vfm_if(vfm_op(graph), <|vfm_with(graph, vfm_op(graph), <|static const vf_graph vfm_op(names, graph) = {
vfm_member(axis_count, <|vfm_graph(axes, count)|>)
vfm_member(axis_names, <|(const char *const[]){vfm_each(item, vfm_graph(axes), <|"vfm_item(name)"|>, <|, |>)}|>)
vfm_member(node_count, <|vfm_graph(nodes, count)|>)
vfm_graph_list(nodes, vf_node, <|vfm_node_entry|>)
vfm_graph_list(constants, vf_scalar, <|vfm_case(vfm_item(kind), float, <|{VF_SCALAR_FLOAT, .real|>, <|{VF_SCALAR_INT, .integer|>) = vfm_item(literal)}|>)
vfm_graph_list(places, vf_graph_place, <|{vfm_item(axis), vfm_item(node)}|>)
vfm_member_if(vfm_graph(recurrences), recurrence_count, <|vfm_graph(recurrences, count)|>)
vfm_graph_list(recurrences, vf_recurrence, <|{vfm_item(first), vfm_item(length), vfm_item(axis), vfm_if(vfm_item(descends), true, false)}|>)
vfm_graph_list(results, vf_graph_result, <|{vfm_item(node), vfm_item(axes)}|>)
vfm_member(inside, <|vfm_if(vfm_graph(inside), <|vfm_graph(inside)|>, -1)|>)
vfm_member_if(vfm_graph(needs_range), needs_range, true)
};|>)|>)|>)

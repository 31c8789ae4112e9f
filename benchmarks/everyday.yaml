# Short sources of the kind that a support bot or a summariser is given. Model-written and model-labelled.
# A claim under `supports` is reworded. Under `neither` and `refutes`, two keep the source's words and one does not.
- source: Orders placed before noon leave our warehouse on the same day. Delivery within the country takes three working days. We do not ship to post office boxes.
  supports: [Buy in the morning and your parcel is dispatched that day., Domestic delivery needs 3 working days., PO boxes cannot receive shipments.]
  refutes: [Delivery within the country takes five working days., We ship to post office boxes., Parcels bought in the morning wait a week before dispatch.]
  neither: [Delivery within the country is free., Orders placed before noon get a discount., Gift wrapping is available on request.]
- source: The kettle switches itself off when the water boils. Never put its base in water. Remove limescale once a month with vinegar.
  supports: [The appliance turns off automatically at boiling point., Descale it monthly., The base must not be immersed.]
  refutes: [Remove limescale once a year., The kettle stays on when the water boils., You have to turn the appliance off by hand.]
  neither: [The water boils in two minutes., Clean the base with vinegar., The appliance holds enough for six cups.]
- source: Marta Ilves founded the bakery in 1994 after leaving her job as a nurse. Her son Peeter took it over in 2016 and opened a second shop in Tartu.
  supports: [The bakery's founder used to work in health care., The business has been run by two generations of one family., Peeter is Marta's child.]
  refutes: [Peeter founded the bakery in 1994., Marta Ilves founded the bakery in 2016., The business was started by a man.]
  neither: [Marta Ilves worked as a nurse in Tartu., Peeter left his job as a nurse., The business is famous for its rye loaves.]
- source: Revenue rose by 12% to $4.2 million in the third quarter, while operating costs were flat. The board decided not to pay a dividend.
  supports: [Sales grew in Q3., Shareholders will get no payout., "Third-quarter revenue was $4,200,000."]
  refutes: [Operating costs rose by 12%., The board decided to pay a dividend., Sales shrank in Q3.]
  neither: [Revenue rose in the fourth quarter., The board decided to cut operating costs., The firm hired more staff over the summer.]
- source: Take one tablet twice a day with food. Do not drive if you feel drowsy. The medicine is not suitable for children under twelve.
  supports: [The daily dose is two tablets., Young kids should not use this drug., Swallow the pills with a meal.]
  refutes: [Take two tablets twice a day., The medicine is suitable for children under twelve., It is fine to give these pills to a toddler.]
  neither: [The medicine makes children drowsy., Take the tablets for twelve days., The drug is sold without a prescription.]
- source: The bridge was closed on 3 February 2021 after engineers found cracks in two of its piers. Traffic was sent through the old tunnel until the repairs ended in October.
  supports: [Structural damage led to the crossing being shut., "The bridge closed on February 3, 2021.", Cars were diverted during the works.]
  refutes: [The bridge was closed on 3 October 2021., The bridge stayed open during the repairs., Inspectors found the structure to be flawless.]
  neither: [Engineers found cracks in the old tunnel., The repairs cost two million., The crossing is the longest in the county.]
- source: Employees earn 25 days of paid leave a year. Up to five unused days may be carried into the next year. Requests need a manager's approval.
  supports: [Staff get twenty-five vacation days annually., Some leftover holiday rolls over., Your boss has to sign off on time off.]
  refutes: [Employees earn five days of paid leave a year., Unused days may never be carried into the next year., Staff take holidays without asking anyone.]
  neither: [Managers earn 30 days of paid leave a year., Unused days are paid when employees leave., Staff also get time off for illness.]
- source: The library's `retry` option defaults to three attempts. It waits twice as long after each failure. Requests that time out are not repeated.
  supports: [By default it tries 3 times., The delay doubles between attempts., A timeout is never retried.]
  refutes: [Requests that time out are repeated., The retry option defaults to ten attempts., The delay between tries never changes.]
  neither: [Requests time out after three seconds., The library logs each failure., The package is written in Rust.]
- source: Otters hunt mostly at dusk and feed on fish and crabs. Their fur is so dense that their skin stays dry. Cubs remain with the mother for about a year.
  supports: [These animals eat seafood., A thick coat keeps water away from the otter's body., The young stay with their mum for roughly twelve months.]
  refutes: [Otters hunt mostly at noon., Otters have thin fur., These animals eat only plants.]
  neither: [Crabs feed on fish at dusk., Cubs hunt crabs for about a year., These animals are protected by law.]
- source: Northfield beat Easton 3–1 on Saturday. Dana Okoro scored twice, and Easton's keeper Lee Marsh was sent off in the second half.
  supports: [Easton lost at the weekend., Okoro got two goals., A goalkeeper was dismissed after the break.]
  refutes: [Easton beat Northfield on Saturday., Lee Marsh played the whole match., The weekend's game ended in a goalless draw.]
  neither: [Dana Okoro scored in the second half., Northfield's keeper is Sam Reed., The stadium was full at the weekend.]
- source: The trial enrolled 412 adults with asthma. Those who took the drug had fewer attacks than those on placebo, but their lung function did not improve.
  supports: [The treatment reduced asthma attacks., More than 400 people took part in the study., The medication made no gain in lung function.]
  refutes: [The drug improved lung function., Those on placebo had fewer attacks than those who took the drug., Only children took part in the study.]
  neither: [The trial lasted 412 days., The drug had no side effects., The study was paid for by the manufacturer.]
- source: The tenant must give two months' written notice. The deposit is returned within 14 days of moving out, less the cost of any damage. Pets are allowed only with the landlord's consent.
  supports: [You get the deposit back within two weeks of leaving., Keeping a dog requires the owner's permission., Notice has to be in writing.]
  refutes: [The tenant may leave without notice., The deposit is returned within 60 days of moving in., You can keep a dog without asking anyone.]
  neither: [The landlord must give two months' written notice., The deposit is two months' rent., The flat comes with furniture.]
- source: The World Health Organization opened an office in Zürich in 2008. It is led by Dr. Anna Müller and employs 1,250 people.
  supports: [The WHO has an office in Zurich., Anna Mueller heads the office., The office has a staff of 1250.]
  refutes: [The office employs 125 people., The office is led by Dr. Paul Weber., The agency has never had a branch in Switzerland.]
  neither: [Anna Müller was born in Zürich., The World Trade Organization opened an office in 2008., The branch is going to move to larger premises.]
- source: Heavy rain flooded the valley overnight, and about sixty families had to leave their homes. Nobody was hurt. Schools will stay shut until Monday.
  supports: [Dozens of households were evacuated., There were no injuries., Classes are cancelled for now.]
  refutes: [Sixty people were hurt., Schools will stay open., The weather stayed dry all night.]
  neither: [Heavy rain flooded the schools., The families will be home on Monday., The storm knocked out the power.]
- source: The basic plan costs €9 a month and includes 50 GB of storage. The team plan adds shared folders and phone support. You can cancel at any time.
  supports: [The entry-level subscription is nine euros monthly., There is no lock-in period., Team customers can get help by telephone.]
  refutes: [The basic plan includes 500 GB of storage., You cannot cancel the plan., Subscribers are locked in for a year.]
  neither: [The team plan costs €19 a month., You can cancel by phone., Students get a cheaper subscription.]
- source: Mount Arvel is 2,340 metres high and was first climbed by Swiss surveyors. Its northern glacier has lost a third of its length since 1950.
  supports: [The peak rises 2.34 km., The ice on the mountain is shrinking., The first ascent was made by people from Switzerland.]
  refutes: [Mount Arvel is 3240 metres high., Its northern glacier has grown since 1950., Nobody has ever reached the summit.]
  neither: [Mount Arvel was first climbed in 1950., Swiss surveyors measured the northern glacier., The peak is popular with skiers.]
- source: The novel follows a widower who walks across Portugal with his daughter's dog. Critics praised its humour but found the ending rushed. It sold poorly at first.
  supports: [The main character's wife has died., Reviewers thought the book was funny., Early sales were weak.]
  refutes: [Critics praised the ending., The novel was an instant bestseller., The main character's wife is alive and well.]
  neither: [The novel sold poorly in Portugal., The widower finds his daughter., The book has been made into a film.]
- source: To reset the router, hold the rear button for ten seconds until the light blinks amber. This erases your Wi-Fi password. Firmware updates are kept.
  supports: [A reset wipes the wireless password., Press and keep pressing the button on the back for 10 seconds., Resetting does not undo firmware updates.]
  refutes: [The reset erases firmware updates., Hold the rear button for two seconds., Your wireless key survives a reset.]
  neither: [The light blinks amber during firmware updates., The Wi-Fi password is on the rear of the router., The device comes with a two-year guarantee.]
- source: The council voted 7 to 4 to ban cars from the market square. Shop owners opposed the plan, fearing a loss of trade. The ban starts on 2024-06-01.
  supports: [The square will become car-free., Local retailers were against the measure., The ban takes effect on 1 June 2024.]
  refutes: [Shop owners supported the plan., The council voted against the ban., Local retailers welcomed the measure.]
  neither: [Shop owners lost trade after the ban., The council voted to move the market., Buses will run more often in the town centre.]
- source: Store the paint above 5 °C. Stir it well and apply two thin coats, four hours apart. It is dry to the touch in thirty minutes, and brushes can be washed in water.
  supports: [The surface feels dry after half an hour., Wait 4 hours before the second layer., Water is enough to clean your tools.]
  refutes: [Apply one thick coat., It takes four days to be dry to the touch., A single layer is all that you should put on.]
  neither: [Thin the paint with water., Stir the paint for thirty minutes., The product comes in twelve colours.]
